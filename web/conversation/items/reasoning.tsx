import { Lightbulb } from "lucide-react";
import type { ReactNode } from "react";
import { Markdown } from "../../markdown/markdown.tsx";
import { type ItemProps, Step } from "./item.tsx";

/** A summary opens with a bold headline. */
const HEADLINE = /^\s*\*\*([^\n]+?)\*\*\s*(?:\n|$)/;

export function ReasoningItem({ state, text, cut }: ItemProps): ReactNode {
  const title = text.match(HEADLINE)?.[1] ?? (state === "open" ? "Thinking" : "Thought");
  const rest = text.replace(HEADLINE, "");
  return (
    <Step icon={Lightbulb} state={state} title={title}>
      {rest && (
        <div>
          <Markdown text={rest} className="text-sm text-soft" />
          {cut}
        </div>
      )}
    </Step>
  );
}
