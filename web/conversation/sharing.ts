import { ClipboardCopy, Download, FolderOpen, Link2 } from "lucide-react";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Task } from "../../protocol/tasks.ts";
import { t } from "../language/text.ts";
import type { Action } from "../palette/actions.ts";
import { client } from "../sync/client.ts";
import { routesOf, taskHref } from "../tasks/addresses.ts";
import { copy } from "../ui/clipboard.ts";
import { saveFile } from "../ui/save-file.ts";

// Call each of these straight from a click or a key: a browser lets only those write to the clipboard.

type Shared = Pick<Task, "id" | "title">;

const RETRY_MS = 60_000;

/** A transcript that came too late for the click that asked for it. The next click copies it at once. */
let refused: { task: string; text: string; at: number } | undefined;

function refusal(): SlipwayError {
  return new SlipwayError("internal", t("The browser did not allow the copy."), t("Try once more."));
}

export async function copyOrThrow(text: string): Promise<void> {
  if (!(await copy(text))) throw refusal();
}

async function readTranscript(team: string, task: string): Promise<string> {
  return (await client.call(`GET ${routesOf(task)}/transcript`, { team, task, chat: task })).text();
}

/** The whole address of a task, or of one entry in it. */
export function linkTo(task: string, entry?: number): string {
  return location.origin + taskHref(task, { entry });
}

function copyLink(task: string): Promise<void> {
  return copyOrThrow(linkTo(task));
}

function copyWorkingDirectory(task: Pick<Task, "workingDirectory">): Promise<void> {
  return copyOrThrow(task.workingDirectory);
}

async function copyMarkdown(team: string, task: string): Promise<void> {
  const kept = refused?.task === task && Date.now() - refused.at < RETRY_MS ? refused.text : undefined;
  refused = undefined;
  const text = kept ?? readTranscript(team, task);
  if (await copy(text)) return;
  refused = { task, text: await text, at: Date.now() };
  throw refusal();
}

async function exportMarkdown(team: string, { id, title }: Shared): Promise<void> {
  const name = (title.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [id]).join("-");
  const shortened = Array.from(name).slice(0, 60).join("");
  saveFile(new File([await readTranscript(team, id)], `${shortened}.md`, { type: "text/markdown" }));
}

/** `run` rejects with the reason, and `done` is what to say if it does not. */
export type Sharing = Required<Pick<Action, "id" | "title" | "icon">> & { done: string; run(): Promise<void> };

/** Every way to share a task, for its menu, the palette and the composer's commands. */
export function waysToShare(team: string, task: Shared & Partial<Pick<Task, "workingDirectory">>): Sharing[] {
  const { id, workingDirectory } = task;
  const directory = workingDirectory && {
    id: "copy-directory",
    title: t("Copy the working directory"),
    icon: FolderOpen,
    done: t("Copied the working directory"),
    run: () => copyWorkingDirectory({ workingDirectory }),
  };
  return [
    { id: "copy-link", title: t("Copy a link"), icon: Link2, done: t("Copied the link"), run: () => copyLink(id) },
    ...(directory ? [directory] : []),
    {
      id: "copy-markdown",
      title: t("Copy as Markdown"),
      icon: ClipboardCopy,
      done: t("Copied the task as Markdown"),
      run: () => copyMarkdown(team, id),
    },
    {
      id: "export",
      title: t("Export as Markdown"),
      icon: Download,
      done: t("Exported the task"),
      run: () => exportMarkdown(team, task),
    },
  ];
}
