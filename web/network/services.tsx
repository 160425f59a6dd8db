import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import type { ServiceState } from "../../protocol/services.ts";
import type { Task } from "../../protocol/tasks.ts";
import { t } from "../language/text.ts";
import { useChange } from "../sync/change.ts";
import { client } from "../sync/client.ts";
import { useTeam } from "../sync/session.ts";
import { useWorkRefusal } from "../together/rights.ts";
import { Button } from "../ui/button.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { type Status, StatusIcon } from "../ui/status.tsx";
import { Tail } from "../ui/tail.tsx";
import { TerminalText } from "../ui/terminal-text.tsx";
import { usePolled } from "./serving.ts";

type Props = { task: Task; service: ServiceState };

function statusOf({ status, exitCode }: ServiceState): Status {
  if (status === "running") return { tone: "good", label: t("Running") };
  if (status === "starting") return { tone: "active", label: t("Starting") };
  if (status === "stopped") return { tone: "pending", label: t("Starts with the next turn") };
  return { tone: exitCode === 0 ? "stopped" : "bad", label: t("exit {code}", { code: String(exitCode ?? "?") }) };
}

function Details({ task, service: { name, command } }: Props): ReactNode {
  const address = { team: useTeam(), task: task.id, service: name };
  const log = usePolled("GET /teams/:team/tasks/:task/services/:service/log", address, task.awake);
  const restart = useChange(
    () => client.call("POST /teams/:team/tasks/:task/services/:service/restart", address),
    ["GET /teams/:team/tasks/:task/services"],
  );
  return (
    <div className="flex flex-col gap-2 px-3 pb-3">
      <div className="flex items-center gap-2">
        <code className="min-w-0 flex-1 text-xs whitespace-pre-wrap">{command}</code>
        <Button icon={RotateCw} refusal={useWorkRefusal()} busy={restart.isPending} onClick={() => restart.mutate()}>
          {t("Restart")}
        </Button>
      </div>
      <Tail label={t("Log of {name}", { name })} className="h-48 rounded-md border bg-sunken">
        <div className="p-2">
          {log.data?.log ? (
            <TerminalText text={log.data.log} />
          ) : (
            <p className="text-xs text-soft">{t("No output yet.")}</p>
          )}
        </div>
      </Tail>
      <ErrorNote error={restart.error ?? log.error} />
    </div>
  );
}

export function ServiceRow({ task, service }: Props): ReactNode {
  const status = statusOf(service);
  const summary = (
    <>
      <StatusIcon tone={status.tone} label={t("Service")} />
      <span className="flex-1 truncate font-medium text-ink">{service.name}</span>
      <span className="shrink-0 text-xs">{status.label}</span>
    </>
  );
  return (
    <Disclosure summary={summary} className="px-3">
      <Details task={task} service={service} />
    </Disclosure>
  );
}
