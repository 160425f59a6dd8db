import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { EntryBody } from "../../../protocol/journal.ts";
import { t } from "../../language/text.ts";
import type { Workspace } from "../../markdown/workspace.ts";
import { Disclosure } from "../../ui/disclosure.tsx";
import { Spinner } from "../../ui/status.tsx";
import { Tail } from "../../ui/tail.tsx";
import { TerminalText } from "../../ui/terminal-text.tsx";

export type ItemProps = Omit<Extract<EntryBody, { kind: "item" }>, "kind"> & {
  task: Workspace;
  turn: number;
  text: string;
  /** The label of a cut entry. It belongs below the content. */
  cut: ReactNode;
};

type StepProps = Pick<ItemProps, "state"> & {
  icon: LucideIcon;
  title: string;
  /** A command, a path or a name. */
  subject?: string | undefined;
  note?: ReactNode;
  children?: ReactNode;
};

/** The quiet line of a tool call. */
export function Step({ icon: Icon, state, title, subject, note, children }: StepProps): ReactNode {
  const summary = (
    <>
      {state === "open" ? <Spinner className="size-3.5" /> : <Icon className="size-3.5" />}
      <span className={subject ? "shrink-0" : "truncate"}>{title}</span>
      {subject && <span className="truncate font-mono text-xs text-ink/85">{subject}</span>}
      <span className="flex shrink-0 text-xs empty:hidden">{state === "abandoned" ? t("did not finish") : note}</span>
    </>
  );
  return (
    <Disclosure summary={summary}>
      {children && <div className="mt-0.5 mb-2 flex flex-col gap-2 md:ml-5.5">{children}</div>}
    </Disclosure>
  );
}

/** The note of a step that went wrong, if it did. */
export function failureOf(status: string | undefined, exitCode?: number | null): ReactNode {
  const words = status === "declined" ? t("declined") : status === "failed" && t("failed");
  const failure = exitCode ? t("exit {code}", { code: String(exitCode) }) : words;
  return failure && <span className="text-bad">{failure}</span>;
}

export function Output({ label, text }: { label: string; text: string }): ReactNode {
  return (
    <Tail label={label} className="max-h-80">
      <div className="px-3 py-2 text-ink">
        <TerminalText text={text} />
      </div>
    </Tail>
  );
}
