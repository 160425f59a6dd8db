import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { ChangedFile } from "../../protocol/changes.ts";
import { describeFinding } from "../../protocol/follow-ups.ts";
import { t } from "../language/text.ts";
import { FindingView } from "../review/findings.tsx";
import { client } from "../sync/client.ts";
import { useWorkRefusal } from "../together/rights.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { useInView } from "../ui/use-in-view.ts";
import { beginComment, CommentBox, codeOf, useComments } from "./comments.tsx";
import { anchorOf, type Line, parseHunks } from "./hunks.ts";
import { Patch } from "./patch.tsx";
import { type DiffSource, isWholeTask } from "./source.ts";

const FIRST_BYTES = 32_000;
const GROWTH = 8;
const LINE_REM = 1.25;

function Note({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex flex-col gap-2 border-y bg-sunken p-2 font-sans text-sm">{children}</div>;
}

type LineDialogProps = { lines: Line[]; onLine(line: Line): void; onClose(): void };

/** The keyboard's way to a line. */
function LineDialog({ lines, onLine, onClose }: LineDialogProps): ReactNode {
  const first = lines.find(({ kind }) => kind === "added") ?? lines[0];
  const [typed, setTyped] = useState(String(first?.newNumber ?? first?.oldNumber ?? ""));
  const find = (side: string): Line | undefined =>
    lines.find((line) => anchorOf(line) === `${side} ${Number(typed.replace("-", ""))}`);
  const line = typed.includes("-") ? find("old") : (find("new") ?? find("old"));
  function begin(): void {
    if (!line) return;
    onClose();
    // The dialog hands the focus back as it goes, and the comment takes it after that.
    setTimeout(() => onLine(line));
  }
  return (
    <FormDialog title={t("Comment on a line")} action={t("Comment")} onSubmit={begin} onClose={onClose}>
      <Field
        required
        label={t("Line")}
        hint={t("With a minus, a line that was removed.")}
        value={typed}
        onValue={setTyped}
      />
      <p role="status" className="truncate font-mono text-xs">
        {line ? line.text : t("The diff does not show that line.")}
      </p>
    </FormDialog>
  );
}

type TextDiffProps = { source: DiffSource; file: ChangedFile; isAskingForLine: boolean; onAsked(): void };

/** Loads once it is on screen, and a long one piece by piece. */
export function TextDiff({ source, file, isAskingForLine, onAsked }: TextDiffProps): ReactNode {
  const { address, blob, isSplit, bench } = source;
  const [ref, inView] = useInView();
  const [wanted, setWanted] = useState(FIRST_BYTES);
  const readOnly = useWorkRefusal();
  const comments = useComments(address.task, bench ? file.path : "");
  const review = isWholeTask(address) ? bench?.task.review : undefined;
  const findings = review?.findings.filter(({ path }) => path === file.path) ?? [];
  const bytes = findings.length + comments.length > 0 || isAskingForLine ? file.length : Math.min(wanted, file.length);
  const [wasInView, setWasInView] = useState(false);
  if (inView && !wasInView) setWasInView(true);
  const patch = useQuery({
    queryKey: ["patch", blob, file.path, bytes],
    async queryFn({ signal }) {
      const query = { ...address.query, path: file.path, bytes };
      const text = await (await client.call("GET /teams/:team/tasks/:task/diff", { ...address, query, signal })).text();
      return { hunks: parseHunks(text.slice(0, text.lastIndexOf("\n"))), isWhole: bytes === file.length };
    },
    enabled: wasInView,
    placeholderData: keepPreviousData,
    staleTime: Number.POSITIVE_INFINITY,
  });

  if (!patch.data) {
    // Taking about the final height keeps the files below out of view, and so unloaded.
    const height = Math.min(file.additions + file.deletions + 4, 100) * LINE_REM;
    return (
      <div ref={ref} style={{ minHeight: `${height}rem` }}>
        {wasInView && <Pending query={patch} />}
      </div>
    );
  }

  const { hunks, isWhole } = patch.data;
  const lines = hunks.flatMap((hunk) => hunk.lines);
  // What belongs to no line that the diff shows stands above it.
  const placed = [
    ...findings.map((finding) => ({
      line: lines.findLast(({ newNumber = -1 }) => newNumber >= finding.line && newNumber <= finding.lastLine),
      view: bench && (
        <FindingView
          key={describeFinding(finding)}
          task={bench.task}
          finding={finding}
          isOld={review?.tree !== bench.task.tree}
        />
      ),
    })),
    ...comments.map((comment) => ({
      line: lines.find((line) => anchorOf(line) === `${comment.side} ${comment.line}` && codeOf(line) === comment.code),
      view: <CommentBox key={comment.id} task={address.task} comment={comment} />,
    })),
  ];
  const groups = Map.groupBy(placed, ({ line }) => (line && anchorOf(line)) ?? "above");
  const notes = new Map(
    [...groups].map(([anchor, own]) => [anchor, <Note key={anchor}>{own.map(({ view }) => view)}</Note>]),
  );
  const onLine = bench && !readOnly ? (line: Line): void => beginComment(address.task, file.path, line) : undefined;
  const onMore = (): void => setWanted(bytes * GROWTH);
  return (
    <>
      {notes.get("above")}
      <Patch
        hunks={hunks}
        path={file.path}
        isSplit={isSplit}
        notes={notes}
        onLine={onLine}
        onMore={isWhole ? undefined : onMore}
      />
      <ErrorNote error={patch.error} retry={patch.refetch} />
      {isAskingForLine && onLine && <LineDialog lines={lines} onLine={onLine} onClose={onAsked} />}
    </>
  );
}
