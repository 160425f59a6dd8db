import type { ReactNode } from "react";
import { t } from "../../language/text.ts";
import { Markdown } from "../../markdown/markdown.tsx";
import { EvidenceCard } from "../evidence.tsx";
import type { ItemProps } from "./item.tsx";

export function PlanItem({ task, state, text, cut }: ItemProps): ReactNode {
  return (
    <div className="py-1.5">
      <EvidenceCard title={t("Proposed plan")} aside={null}>
        <div className="px-3 py-2">
          <Markdown text={text} task={task} growing={state === "open"} />
          {cut}
        </div>
      </EvidenceCard>
    </div>
  );
}
