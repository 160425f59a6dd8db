import type { ReactNode } from "react";
import { Markdown } from "../../markdown/markdown.tsx";
import { EvidenceCard } from "../evidence.tsx";
import type { ItemProps } from "./item.tsx";

export function PlanItem({ text, cut }: ItemProps): ReactNode {
  return (
    <div className="py-1.5">
      <EvidenceCard title="Proposed plan" aside={null}>
        <div className="px-3 py-2">
          <Markdown text={text} />
          {cut}
        </div>
      </EvidenceCard>
    </div>
  );
}
