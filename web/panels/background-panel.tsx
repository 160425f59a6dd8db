import { SquareActivity } from "lucide-react";
import type { ReactNode } from "react";
import type { Activity } from "../../protocol/activity.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { useCommand } from "../sync/commands.ts";
import { useWorkRefusal } from "../together/rights.ts";
import { Button } from "../ui/button.tsx";
import { Empty } from "../ui/placeholder.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import type { PanelProps } from "./panel-kinds.ts";
import { Part, Parts } from "./part.tsx";

function BackgroundTerminal({ task, id, command }: { task: string } & Activity["terminals"][number]): ReactNode {
  const stop = useCommand(task, (envelope) =>
    client.call("DELETE /teams/:team/tasks/:task/background-terminals/:terminal", { ...envelope, terminal: id }),
  );
  const readOnly = useWorkRefusal();
  return (
    <li className="flex flex-col gap-2 py-2 pr-2 pl-3">
      <div className="flex items-center gap-3">
        <code className="min-w-0 flex-1 text-xs whitespace-pre-wrap">{command}</code>
        <Button
          label={t("Stop {command}", { command })}
          refusal={readOnly}
          busy={stop.isPending || stop.isSuccess}
          onClick={() => stop.mutate()}
        >
          {t("Stop")}
        </Button>
      </div>
      <ErrorNote error={stop.error} />
    </li>
  );
}

export default function BackgroundPanel({ task: { id, activity } }: PanelProps): ReactNode {
  if (activity.terminals.length === 0) {
    return (
      <Empty icon={SquareActivity} title={t("Nothing runs in the background")}>
        {t("A command that Codex leaves running, such as a dev server, is listed here and can be stopped.")}
      </Empty>
    );
  }
  return (
    <Parts>
      <Part title={t("Background terminals")}>
        <ul className="card divide-y">
          {activity.terminals.map((terminal) => (
            <BackgroundTerminal key={terminal.id} task={id} {...terminal} />
          ))}
        </ul>
      </Part>
    </Parts>
  );
}
