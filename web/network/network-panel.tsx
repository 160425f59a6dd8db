import { AppWindow, ExternalLink } from "lucide-react";
import type { ReactNode } from "react";
import type { Serving } from "../../protocol/services.ts";
import { t } from "../language/text.ts";
import type { PanelProps } from "../panels/panel-kinds.ts";
import { Part, Parts } from "../panels/part.tsx";
import { useTeam } from "../sync/session.ts";
import { previewHref } from "../tasks/addresses.ts";
import { Pending } from "../ui/placeholder.tsx";
import { HostList } from "./host-list.tsx";
import { ServiceRow } from "./services.tsx";
import { usePolled } from "./serving.ts";

/** A service's port is offered also while the task sleeps, since opening it starts the service. */
function Previews({ task, serving: { services, ports } }: { task: string; serving: Serving }): ReactNode {
  const team = useTeam();
  const offered = new Set([
    ...services.flatMap(({ port, status }) => (status === "exited" ? [] : (port ?? []))),
    ...ports,
  ]);
  if (offered.size === 0)
    return (
      <p className="text-soft">
        {t("When the agent, a terminal or a service opens a port, you can view it from here.")}
      </p>
    );
  return (
    <ul className="card divide-y overflow-hidden">
      {[...offered].map((port) => (
        <li key={port}>
          <a
            href={`${previewHref(task, port)}?team=${team}`}
            target="_blank"
            rel="noreferrer"
            className="flex min-h-control items-center gap-2.5 px-3 py-2 hover:bg-hover"
          >
            <AppWindow className="text-soft" />
            <span className="font-medium">{t("Port {port}", { port: String(port) })}</span>
            <span className="flex-1 truncate text-xs text-soft">
              {services.find((service) => service.port === port)?.name}
            </span>
            <ExternalLink className="size-3.5 text-soft" />
          </a>
        </li>
      ))}
    </ul>
  );
}

export default function NetworkPanel({ task }: PanelProps): ReactNode {
  const address = { team: useTeam(), task: task.id };
  const serving = usePolled("GET /teams/:team/tasks/:task/services", address, task.awake);
  const traffic = usePolled("GET /teams/:team/tasks/:task/network", address, task.awake);
  const hosts = traffic.data?.hosts;
  return (
    <Parts>
      <Part title={t("Previews")}>
        {serving.data ? <Previews task={task.id} serving={serving.data} /> : <Pending query={serving} />}
      </Part>
      {Boolean(serving.data?.services.length) && (
        <Part title={t("Services")}>
          <div className="card divide-y">
            {serving.data?.services.map((service) => (
              <ServiceRow key={service.name} task={task} service={service} />
            ))}
          </div>
        </Part>
      )}
      <Part title={t("Network log")}>
        {!hosts && <Pending query={traffic} />}
        {hosts?.length === 0 && <p className="text-soft">{t("The task has contacted no host.")}</p>}
        {hosts && hosts.length > 0 && <HostList hosts={hosts} environment={task.environment} />}
      </Part>
    </Parts>
  );
}
