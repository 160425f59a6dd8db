import { FilePen } from "lucide-react";
import type { ReactNode } from "react";
import type { FileUpdateChange } from "../../../protocol/codex/v2/FileUpdateChange.ts";
import { isItem } from "../../../protocol/items.ts";
import { shortPath } from "../../../protocol/paths.ts";
import { type Hunk, parseHunks, wholeFileHunk } from "../../changes/hunks.ts";
import { deferred } from "../../frame/deferred.tsx";
import { t } from "../../language/text.ts";
import { FileLink } from "../../markdown/links.tsx";
import { DiffStat } from "../../ui/status.tsx";
import { failureOf, type ItemProps, Step } from "./item.tsx";

const Patch = deferred(async () => ({ default: (await import("../../changes/patch.tsx")).Patch }), null);

const VERBS = { add: t("Created @file"), delete: t("Deleted @file"), update: t("Edited @file") };

/** `file` is where it is now, unless it is gone. */
function namesOf(repository: string, { path, kind }: FileUpdateChange): { name: string; file: string | undefined } {
  const before = shortPath(repository, path);
  const moved = kind.type === "update" && kind.move_path && shortPath(repository, kind.move_path);
  if (moved) return { name: `${before} → ${moved}`, file: moved };
  return { name: before, file: kind.type === "delete" ? undefined : before };
}

/** For a new or deleted file, Codex gives the content instead of a diff. */
function hunksOf({ kind, diff }: FileUpdateChange): Hunk[] {
  if (kind.type === "add") return [wholeFileHunk(diff, "added")];
  if (kind.type === "delete") return [wholeFileHunk(diff, "removed")];
  return parseHunks(diff);
}

export function FileChangeItem({ task, item, state, cut }: ItemProps): ReactNode {
  if (!isItem(item, "fileChange")) return null;
  const files = (item.changes ?? []).map((change) => ({
    change,
    ...namesOf(task.repository, change),
    hunks: hunksOf(change),
  }));
  const lines = files.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.lines));
  const additions = lines.filter((line) => line.kind === "added").length;
  const deletions = lines.filter((line) => line.kind === "removed").length;
  const only = files.length === 1 ? files[0] : undefined;
  const several = files.length > 0 ? t("Edited {count} files", { count: files.length }) : t("Edited files");
  const stat = files.length > 0 && <DiffStat additions={additions} deletions={deletions} />;

  return (
    <Step
      icon={FilePen}
      state={state}
      title={only ? (VERBS[only.change.kind.type] ?? VERBS.update) : several}
      subject={only?.name}
      note={failureOf(item.status) || stat}
    >
      {files.map(({ name, file, hunks }) => (
        <div key={name} className="overflow-hidden rounded-lg border text-ink">
          <p className="flex min-h-control items-center border-b bg-sunken px-3 font-mono text-xs wrap-anywhere">
            {file ? (
              <FileLink task={task.id} file={file} className="flex min-h-control flex-1 items-center hover:underline">
                {name}
              </FileLink>
            ) : (
              name
            )}
          </p>
          <Patch hunks={hunks} path={name} />
        </div>
      ))}
      {cut}
    </Step>
  );
}
