import { Image as ImageIcon } from "lucide-react";
import type { ReactNode } from "react";
import { isItem } from "../../../protocol/items.ts";
import { isInWorkspace, shortPath } from "../../../protocol/paths.ts";
import { t } from "../../language/text.ts";
import { WorkspaceImage } from "../../markdown/image.tsx";
import { failureOf, type ItemProps, Step } from "./item.tsx";

export function ImageItem({ task, item, state }: ItemProps): ReactNode {
  const made = isItem(item, "imageGeneration") ? item : undefined;
  const path = isItem(item, "imageView") ? item.path : made?.savedPath;
  const file = path && shortPath(task.repository, path);
  const title = made ? t("Made an image") : t("Looked at");
  return (
    <Step icon={ImageIcon} state={state} title={title} subject={file} note={failureOf(made?.status)}>
      {path && file && isInWorkspace(path) && (
        <div className="markdown">
          <WorkspaceImage task={task.id} awake={task.awake} file={file} name={file} />
        </div>
      )}
    </Step>
  );
}
