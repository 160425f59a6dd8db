import { Bot, CalendarClock, FlaskConical, FoldVertical, type LucideIcon, Moon, Sun } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { casesHref } from "../../protocol/addresses.ts";
import type { Task } from "../../protocol/tasks.ts";
import { PlanSteps } from "../conversation/items/todo-list.tsx";
import { t } from "../language/text.ts";
import { TaskMemory } from "../memory/task-memory.tsx";
import { Part, Parts } from "../panels/part.tsx";
import { client } from "../sync/client.ts";
import { useCommand } from "../sync/commands.ts";
import { taskHref } from "../tasks/addresses.ts";
import { ForkedFrom } from "../tasks/fork.tsx";
import { statusOfTask } from "../tasks/status.ts";
import { useWorkRefusal } from "../together/rights.ts";
import { Button } from "../ui/button.tsx";
import { Meter } from "../ui/meter.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { tokensOf } from "../ui/quantities.ts";
import { ScriptedBadge, StatusText } from "../ui/status.tsx";
import { dateAndTime } from "../ui/time.tsx";
import { Origin } from "./origin.tsx";

function Source({ href, icon: Icon, children }: { href: string; icon: LucideIcon; children: string }): ReactNode {
  return (
    <Link href={href} className="flex min-h-control items-center gap-1.5 self-start rounded-sm hover:underline">
      <Icon className="size-3.5 text-soft" />
      {children}
    </Link>
  );
}

function Facts({ task }: { task: Task }): ReactNode {
  return (
    <Part title={t("Task")}>
      <p className="text-base font-medium">{task.title}</p>
      <dl className="grid grid-cols-[auto_minmax(0,1fr)] items-center gap-x-6 gap-y-2 [&_dt]:text-soft">
        <dt>{t("Status")}</dt>
        <dd className="flex flex-wrap items-center gap-2 [&_svg]:size-3.5">
          <StatusText {...statusOfTask(task)} />
          {task.scriptedModel && <ScriptedBadge />}
        </dd>
        <dt>{t("Sandbox")}</dt>
        <dd className="flex items-center gap-1.5 *:first:size-3.5 *:first:text-soft">
          {task.awake ? <Sun /> : <Moon />}
          {task.awake ? t("Awake on a runner.") : t("Asleep. A message wakes it with its files.")}
        </dd>
        <dt>{t("Started from")}</dt>
        <dd>
          <Origin task={task} className="flex-wrap" />
        </dd>
        <dt>{t("Working directory")}</dt>
        <dd className="font-mono text-xs">{task.workingDirectory}</dd>
        <dt>{t("Started by")}</dt>
        <dd>
          {task.createdBy.name} <span className="text-soft">· {dateAndTime(task.createdAt)}</span>
        </dd>
        <dt>{t("Who sees it")}</dt>
        <dd>{task.shared ? t("Shared with the team") : t("Private to you")}</dd>
        <dt>{t("Belongs to")}</dt>
        <dd>{task.owner.name}</dd>
        {task.assignee && (
          <>
            <dt>{t("Assigned to")}</dt>
            <dd>{task.assignee.name}</dd>
          </>
        )}
        {task.shared && (
          <>
            <dt>{t("Here now")}</dt>
            <dd>{task.present.map(({ name }) => name).join(", ")}</dd>
          </>
        )}
      </dl>
      {task.origin && (
        <Source href={taskHref(task.origin.chat)} icon={Bot}>
          {t("Delegated in a chat")}
        </Source>
      )}
      {task.automation && (
        <Source href="/settings/automations" icon={CalendarClock}>
          {t("Started by the automation {name}", { name: task.automation.name })}
        </Source>
      )}
      {task.isUntrusted && (
        <p className="text-xs text-soft">
          {t("Its code is from a fork, so it has no secrets and no network, and is never pushed.")}
        </p>
      )}
      {task.caseRun && (
        <Source href={casesHref(task.environment, task.caseRun)} icon={FlaskConical}>
          {t("Started by run {number} of the cases", { number: task.caseRun })}
        </Source>
      )}
      {task.forkedFrom && <ForkedFrom {...task.forkedFrom} />}
    </Part>
  );
}

function Context({ task }: { task: Task }): ReactNode {
  const compact = useCommand(task.id, (envelope) => client.call("POST /teams/:team/tasks/:task/compact", envelope));
  const { context } = task.activity;
  const refusal = useWorkRefusal() ?? (task.status === "idle" ? undefined : t("You can compact when the turn ends."));
  return (
    <Part title={t("Context")}>
      <div className="flex items-center gap-4">
        <div className="min-w-0 flex-1 tabular-nums">
          {context ? (
            tokensOf(context.tokens, context.window)
          ) : (
            <span className="text-soft">{t("Not measured yet.")}</span>
          )}
          {context?.window ? <Meter used={context.tokens} total={context.window} className="mt-1" /> : null}
        </div>
        <Button icon={FoldVertical} busy={compact.isPending} refusal={refusal} onClick={() => compact.mutate()}>
          {t("Compact")}
        </Button>
      </div>
      <p className="text-xs text-soft empty:hidden">{refusal}</p>
      <ErrorNote error={compact.error} />
    </Part>
  );
}

export default function SummaryPanel({ task }: { task: Task }): ReactNode {
  const { steps } = task.activity;
  return (
    <Parts>
      <Facts task={task} />
      {task.goal && (
        <Part title={t("Objective")}>
          <p className="whitespace-pre-wrap">{task.goal.objective}</p>
        </Part>
      )}
      <Part title={t("Plan")}>
        {steps.length > 0 ? (
          <PlanSteps steps={steps} />
        ) : (
          <p className="text-soft">{t("Codex has listed no steps.")}</p>
        )}
      </Part>
      <Context task={task} />
      <TaskMemory task={task} />
    </Parts>
  );
}
