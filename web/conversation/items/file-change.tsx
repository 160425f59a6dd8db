import { FilePen } from "lucide-react";
import type { ReactNode } from "react";
import type { FileUpdateChange } from "../../../protocol/codex/v2/FileUpdateChange.ts";
import { isItem } from "../../../protocol/items.ts";
import { type Hunk, parseHunks, wholeFileHunk } from "../../changes/hunks.ts";
import { Patch } from "../../changes/patch.tsx";
import { count } from "../../ui/quantities.ts";
import { DiffStat } from "../../ui/status.tsx";
import { Failure, type ItemProps, Step } from "./item.tsx";

const VERBS = { add: "Created", delete: "Deleted", update: "Edited" };

function inRepository(path: string): string {
  return path.replace(/^\/workspace\/[^/]+\//, "");
}

function nameOf({ path, kind }: FileUpdateChange): string {
  const moved = kind.type === "update" && kind.move_path;
  return moved ? `${inRepository(path)} → ${inRepository(moved)}` : inRepository(path);
}

/** For a new or deleted file, Codex gives the content instead of a diff. */
function hunksOf({ kind, diff }: FileUpdateChange): Hunk[] {
  if (kind.type === "add") return [wholeFileHunk(diff, "added")];
  if (kind.type === "delete") return [wholeFileHunk(diff, "removed")];
  return parseHunks(diff);
}

export function FileChangeItem({ item, state, cut }: ItemProps): ReactNode {
  if (!isItem(item, "fileChange")) return null;
  const files = (item.changes ?? []).map((change) => ({ change, name: nameOf(change), hunks: hunksOf(change) }));
  const lines = files.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.lines));
  const additions = lines.filter((line) => line.kind === "added").length;
  const deletions = lines.filter((line) => line.kind === "removed").length;
  const only = files.length === 1 ? files[0] : undefined;
  const several = `Edited ${files.length > 0 ? count(files.length, "file") : "files"}`;
  const refused = item.status === "failed" || item.status === "declined";
  const stat = files.length > 0 && <DiffStat additions={additions} deletions={deletions} />;

  return (
    <Step
      icon={FilePen}
      state={state}
      title={only ? (VERBS[only.change.kind.type] ?? VERBS.update) : several}
      subject={only?.name}
      note={refused ? <Failure>{item.status}</Failure> : stat}
    >
      {files.map(({ name, hunks }) => (
        <div key={name} className="overflow-hidden rounded-lg border">
          <p className="border-b bg-sunken px-3 py-1.5 font-mono text-xs wrap-anywhere">{name}</p>
          <Patch hunks={hunks} />
        </div>
      ))}
      {cut}
    </Step>
  );
}
