import { Download, FileQuestion, FileX } from "lucide-react";
import type { ReactNode } from "react";
import { limits } from "../../protocol/limits.ts";
import type { Task } from "../../protocol/tasks.ts";
import { t } from "../language/text.ts";
import { Button } from "../ui/button.tsx";
import { Empty } from "../ui/placeholder.tsx";
import { byteSize } from "../ui/quantities.ts";
import { contentUrl, type Disk } from "./disk.ts";
import type { Editing } from "./editing.ts";
import { download } from "./file-actions.tsx";
import { HtmlPreview } from "./html-preview.tsx";
import { previewKindOf } from "./paths.ts";
import { ImagePreview, MarkdownPreview } from "./previews.tsx";
import { Waiting } from "./waiting.tsx";

type FileBodyProps = { task: Task; disk: Disk; path: string; editing: Editing };

/** A file that is not in the editor: its preview, or why it has none. */
export function FileBody({ task, disk, path, editing: { query, text, isGone } }: FileBodyProps): ReactNode {
  const kind = previewKindOf(path);
  if (text !== undefined && kind === "markdown") return <MarkdownPreview task={task} path={path} text={text} />;
  if (text !== undefined && kind === "html") return <HtmlPreview task={task.id} path={path} text={text} />;
  if (isGone) {
    return (
      <Empty icon={FileX} title={t("This file does not exist")}>
        {t("It may have been moved or deleted. If it comes back, it shows here.")}
      </Empty>
    );
  }
  if (!query.data) return <Waiting awake={task.awake} query={query} />;

  const size = byteSize(query.data.bytes);
  const isHuge = query.data.kind === "huge";
  const action = (
    <Button icon={Download} onClick={() => download(disk, path)}>
      {t("Download")}
    </Button>
  );
  const unopened = (
    <Empty icon={FileQuestion} title={isHuge ? t("Too large to open") : t("Cannot be shown")} action={action}>
      {isHuge
        ? t("This file has {size}, and text opens up to {limit} MB.", { size, limit: limits.textFileBytes / 2 ** 20 })
        : t("This file has {size}, and is neither UTF-8 text nor a picture.", { size })}
    </Empty>
  );
  if (kind !== "image") return unopened;
  // A new address makes the browser read the picture again.
  const url = `${contentUrl(disk, path)}&read=${query.dataUpdatedAt}`;
  return <ImagePreview path={path} url={url} bytes={query.data.bytes} fallback={unopened} />;
}
