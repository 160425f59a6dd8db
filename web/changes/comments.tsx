import { Trash2 } from "lucide-react";
import { type ReactNode, useState, useSyncExternalStore } from "react";
import type { LineComment } from "../../protocol/follow-ups.ts";
import { t } from "../language/text.ts";
import { randomKey } from "../sync/client.ts";
import { savedStores } from "../sync/saved.ts";
import { Button } from "../ui/button.tsx";
import { TextArea } from "../ui/field.tsx";
import type { Line } from "./hunks.ts";

const QUOTED_CHARACTERS = 500;

export type Comment = LineComment & { id: string };

/** By task: the comments that have yet to be sent. This browser keeps them. */
export const commentsOf = savedStores<{ comments: Comment[] }>("comments", { comments: [] });

let newest: string | undefined;

export const codeOf = ({ text }: Line): string => text.slice(0, QUOTED_CHARACTERS).toWellFormed();

export function changeComments(task: string, change: (comments: Comment[]) => Comment[]): void {
  commentsOf(task).set({ comments: change(commentsOf(task).get().comments) });
}

/** One that was begun and left empty makes way. */
export function beginComment(task: string, path: string, line: Line): void {
  const side = line.newNumber === undefined ? "old" : "new";
  newest = randomKey();
  const comment: Comment = {
    id: newest,
    path,
    side,
    line: line.newNumber ?? line.oldNumber ?? 0,
    code: codeOf(line),
    text: "",
  };
  changeComments(task, (comments) => [...comments.filter(({ text }) => text.trim()), comment]);
}

/** Renders again when a comment comes or goes, not with each key. */
export function useComments(task: string, path: string): Comment[] {
  const store = commentsOf(task);
  const own = (): Comment[] => store.get().comments.filter((comment) => comment.path === path);
  useSyncExternalStore(store.subscribe, () => String(own().map(({ id }) => id)));
  return own();
}

export function CommentBox({ task, comment: { id, line, text } }: { task: string; comment: Comment }): ReactNode {
  const [isNew] = useState(id === newest);
  const write = (typed: string): void =>
    changeComments(task, (comments) => comments.map((each) => (each.id === id ? { ...each, text: typed } : each)));
  return (
    <div className="flex items-start gap-1">
      <TextArea
        autoFocus={isNew}
        aria-label={t("Comment on line {line}", { line: String(line) })}
        placeholder={t("What should Codex change here?")}
        className="min-h-14!"
        defaultValue={text}
        onFocus={() => {
          newest = undefined;
        }}
        onChange={(event) => write(event.target.value)}
      />
      <Button
        look="quiet"
        icon={Trash2}
        label={t("Delete the comment")}
        onClick={() => changeComments(task, (comments) => comments.filter((each) => each.id !== id))}
      />
    </div>
  );
}
