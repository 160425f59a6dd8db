import type { ReactNode } from "react";
import type { FoundHook } from "../../protocol/inspection.ts";
import { t } from "../language/text.ts";
import { Fact } from "../ui/fact.tsx";

/** Characters that show as nothing, or that reorder their neighbours. */
const UNSEEN = /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

const spelledOut = (text: string): string =>
  text.replace(UNSEEN, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

/** Whole, and as the shell would read it. */
export function Command({ command }: { command: string }): ReactNode {
  return (
    <pre className="rounded-lg border bg-sunken px-3 py-2 text-xs wrap-anywhere whitespace-pre-wrap">
      {spelledOut(command)}
    </pre>
  );
}

export const occasionOf = ({ event, matcher }: { event: string; matcher?: string | null | undefined }): string =>
  matcher ? `${event} · ${matcher}` : event;

export function Definition({ hook }: { hook: FoundHook }): ReactNode {
  return (
    <div className="flex flex-col gap-2">
      <Command command={hook.command} />
      <dl className="grid gap-1.5 text-xs">
        <Fact name={t("File @hook")}>
          <code>{spelledOut(hook.path)}</code>
        </Fact>
        <Fact name={t("Hash")}>
          <code>{hook.hash}</code>
        </Fact>
      </dl>
    </div>
  );
}
