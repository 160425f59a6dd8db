import { Cable, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { t } from "../language/text.ts";
import type { PanelProps } from "../panels/panel-kinds.ts";
import { Part, Parts } from "../panels/part.tsx";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { Empty, Pending } from "../ui/placeholder.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { Badge } from "../ui/status.tsx";
import { SERVERS_PAGE } from "./address.ts";
import { ServerState, SOURCE_NAMES, useWhileStarting } from "./states.tsx";
import { Tools } from "./tools.tsx";

export default function ServersPanel({ task }: PanelProps): ReactNode {
  // Asking wakes the task, so a mere return to the window must not.
  const options = { version: `${task.turn.number} ${task.status}`, keepsPrevious: true };
  const list = useRead("GET /teams/:team/tasks/:task/servers", { team: useTeam(), task: task.id }, options);
  useWhileStarting(list);
  const actions = (
    <div className="flex flex-wrap gap-2">
      <Link
        href={`${SERVERS_PAGE}?${new URLSearchParams({ environment: task.environment })}`}
        className={buttonClass("plain")}
      >
        {t("Manage the servers")}
      </Link>
      <Button icon={RotateCw} busy={list.isFetching} onClick={() => list.refetch()}>
        {t("Refresh")}
      </Button>
    </div>
  );

  if (!list.data) return <Pending query={list} />;
  if (list.data.servers.length === 0) {
    return (
      <Empty icon={Cable} title={t("This task has no MCP server")} action={actions}>
        {t("Programs and services that give Codex more tools.")}
      </Empty>
    );
  }
  return (
    <Parts>
      <Part title={t("MCP servers")}>
        <ErrorNote error={list.error} />
        <ul className="card divide-y">
          {list.data.servers.map(({ name, source, state, reason, tools }) => (
            <li key={name} aria-label={name} className="flex flex-col gap-1 px-3 py-2.5">
              <p className="flex flex-wrap items-center gap-x-2 font-medium">
                {name}
                {SOURCE_NAMES[source] && <Badge>{SOURCE_NAMES[source]}</Badge>}
              </p>
              <ServerState state={state} reason={reason} />
              <Tools tools={tools} />
            </li>
          ))}
        </ul>
        {actions}
      </Part>
    </Parts>
  );
}
