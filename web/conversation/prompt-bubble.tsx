import { type ReactNode, useState } from "react";
import type { Person } from "../../protocol/values.ts";
import { Button } from "../ui/button.tsx";
import { Ago } from "../ui/time.tsx";

/** As much of a long prompt as shows at first. */
const OPENING = /^(?:[^\n]{0,200}\n?){0,12}/u;

type PromptProps = { author: Person; at: number; text: string; cut: ReactNode };

export function PromptBubble({ author, at, text, cut }: PromptProps): ReactNode {
  const [open, setOpen] = useState(false);
  const opening = text.match(OPENING)?.[0] ?? text;
  const isLong = opening.length < text.trimEnd().length;
  return (
    <div className="flex flex-col items-end gap-1">
      <div className="max-w-[88%] rounded-xl rounded-br-sm bg-selected px-3.5 py-2">
        <p className="text-base wrap-anywhere whitespace-pre-wrap">
          {isLong && !open ? `${opening.trimEnd()}…` : text}
        </p>
        {(open || !isLong) && cut}
        {isLong && (
          <Button look="quiet" aria-expanded={open} className="-ml-2.5" onClick={() => setOpen(!open)}>
            {open ? "Show less" : "Show more"}
          </Button>
        )}
      </div>
      <p className="text-xs text-soft">
        {author.name} · <Ago time={at} />
      </p>
    </div>
  );
}
