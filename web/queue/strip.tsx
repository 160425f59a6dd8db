import { Paperclip } from "lucide-react";
import type { ReactNode } from "react";
import type { Message } from "../../protocol/messages.ts";
import { addressOf, ReferenceLabel } from "../attachments/references.tsx";
import { t } from "../language/text.ts";

export const STRIP = "flex min-h-control items-center gap-2 pr-1 pl-3";

/** Holds strips. Where height is short, it gives way before the composer does. */
export const TRAY = "max-h-52 min-h-0 shrink-100 divide-y overflow-y-auto rounded-xl border bg-sunken empty:hidden";

/** More of a prompt than a strip can show. */
const STRIP_CHARACTERS = 300;

/** A message in one line. */
export function Gist({
  prompt,
  attachments,
  references = [],
}: Pick<Message, "prompt" | "attachments" | "references">): ReactNode {
  const [first, ...others] = references;
  const fact = "flex items-center gap-1 text-xs text-soft *:first:size-3";
  return (
    <>
      <span className="min-w-8 flex-1 truncate">{prompt.slice(0, STRIP_CHARACTERS)}</span>
      {first && (
        <span
          title={references.map(addressOf).join("\n")}
          className={`${fact} max-w-1/4 min-w-0 max-md:*:nth-2:sr-only`}
        >
          <ReferenceLabel reference={first} />
          {others.length > 0 && <span className="max-md:hidden">+{others.length}</span>}
          <span aria-hidden className="md:hidden">
            {references.length}
          </span>
        </span>
      )}
      {attachments.length > 0 && (
        <span className={`${fact} shrink-0`}>
          <Paperclip />
          {t("{count} file|{count} files", { count: attachments.length })}
        </span>
      )}
    </>
  );
}
