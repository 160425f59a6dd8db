import { Bot } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../language/text.ts";
import { OUTCOMES } from "../tasks/status.ts";
import { Empty } from "../ui/placeholder.tsx";
import { StatusIcon } from "../ui/status.tsx";
import type { PanelProps } from "./panel-kinds.ts";
import { Part, Parts } from "./part.tsx";

export default function AgentsPanel({ task: { activity } }: PanelProps): ReactNode {
  if (activity.agents.length === 0) {
    return (
      <Empty icon={Bot} title={t("No sub-agents")}>
        {t("When Codex hands part of the work to another agent, you can follow it here.")}
      </Empty>
    );
  }
  return (
    <Parts>
      <Part title={t("Agents that Codex started")}>
        <ul className="card divide-y">
          {activity.agents.map(({ id, name, status, message }) => (
            <li key={id} className="grid grid-cols-[auto_minmax(0,1fr)_auto] items-center gap-x-2 gap-y-1 p-3">
              <StatusIcon {...OUTCOMES[status]} />
              <span className="truncate font-medium">{name}</span>
              <span aria-hidden className="text-xs text-soft">
                {OUTCOMES[status].label}
              </span>
              {message && <p className="col-span-2 col-start-2 whitespace-pre-wrap text-soft">{message}</p>}
            </li>
          ))}
        </ul>
      </Part>
    </Parts>
  );
}
