import { Lightbulb } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../../language/text.ts";
import { Markdown } from "../../markdown/markdown.tsx";
import { type ItemProps, Step } from "./item.tsx";

/** A summary opens with a bold headline. */
const HEADLINE = /^\s*\*\*([^\n]+?)\*\*\s*(?:\n|$)/;

export function ReasoningItem({ task, state, text, cut }: ItemProps): ReactNode {
  const title = text.match(HEADLINE)?.[1] ?? (state === "open" ? t("Thinking") : t("Thought"));
  const rest = text.replace(HEADLINE, "");
  return (
    <Step icon={Lightbulb} state={state} title={title}>
      {rest && (
        <div>
          <Markdown text={rest} task={task} growing={state === "open"} className="text-sm!" />
          {cut}
        </div>
      )}
    </Step>
  );
}
