import { FileText, FolderOpen, type LucideIcon, Search, SquareTerminal } from "lucide-react";
import type { ReactNode } from "react";
import type { CommandAction } from "../../../protocol/codex/v2/CommandAction.ts";
import { isItem } from "../../../protocol/items.ts";
import { duration } from "../../ui/quantities.ts";
import { Failure, type ItemProps, Output, Step } from "./item.tsx";
import { unwrapShell } from "./shell.ts";

type Headline = { icon: LucideIcon; title: string; subject: string };

function headlineOf(action: CommandAction | undefined): Headline | undefined {
  if (action?.type === "read") return { icon: FileText, title: "Read", subject: action.name };
  if (action?.type === "listFiles") return { icon: FolderOpen, title: "Listed", subject: action.path ?? "." };
  if (action?.type === "search" && action.query) return { icon: Search, title: "Searched for", subject: action.query };
  return undefined;
}

/** Codex announces a command that needs approval before it has a process, and may not announce it again. */
function titleOf(isOpen: boolean, hasProcess: boolean, wasDeclined: boolean): string {
  if (isOpen) return hasProcess ? "Running" : "Command";
  return wasDeclined ? "Did not run" : "Ran";
}

export function CommandItem({ item, state, text, cut }: ItemProps): ReactNode {
  if (!isItem(item, "commandExecution")) return null;
  const { exitCode, durationMs, status } = item;
  const action = item.commandActions?.length === 1 ? item.commandActions[0] : undefined;
  const command = action?.type === "unknown" ? action.command : unwrapShell(item.command ?? "");
  const title = titleOf(state === "open", item.processId !== null, status === "declined");
  const headline = headlineOf(action) ?? { icon: SquareTerminal, title, subject: command.slice(0, 300) };
  const failure = exitCode ? `exit ${exitCode}` : (status === "failed" || status === "declined") && status;

  return (
    <Step {...headline} state={state} note={failure && <Failure>{failure}</Failure>}>
      <div className="divide-y overflow-hidden rounded-lg border bg-sunken text-xs">
        <pre className="px-3 py-2 wrap-anywhere whitespace-pre-wrap">
          <span className="text-soft select-none">$ </span>
          {command}
        </pre>
        {text && <Output label="Command output" text={text} />}
        {typeof exitCode === "number" && (
          <p className="px-3 py-1.5 text-soft">
            Exit status {exitCode}
            {durationMs ? ` · ${duration(durationMs)}` : ""}
            {!text && " · No output"}
          </p>
        )}
      </div>
      {cut}
    </Step>
  );
}
