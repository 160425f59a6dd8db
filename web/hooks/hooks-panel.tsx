import type { ReactNode } from "react";
import type { Task } from "../../protocol/tasks.ts";
import { ofKind } from "../extensions/extensions.ts";
import { t } from "../language/text.ts";
import type { PanelProps } from "../panels/panel-kinds.ts";
import { Part, Parts } from "../panels/part.tsx";
import { useEntries } from "../sync/journal.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { Pending } from "../ui/placeholder.tsx";
import { FoundHookList } from "./found-hooks.tsx";
import { RunLog } from "./run-log.tsx";
import { TASK_HOOKS } from "./trust.tsx";

function TaskHooks({ task: { id, environment, tree, turn } }: { task: Task }): ReactNode {
  const team = useTeam();
  const found = useRead(TASK_HOOKS, { team, task: id }, { anew: `${turn.number} ${tree}`, keepsPrevious: true });
  const stored = useRead("GET /teams/:team/extensions", { team, query: { environment } });
  if (!found.data) return <Pending query={found} />;
  return (
    <FoundHookList
      {...found.data}
      trusts={ofKind(stored.data?.extensions ?? [], "hookTrust")}
      environment={environment}
      empty={t("This task has no hooks. Add one in the settings, or in .codex/hooks.json.")}
    />
  );
}

export default function HooksPanel({ task, journal }: PanelProps): ReactNode {
  const newest = useEntries(
    journal,
    (entries) => entries.findLast(({ body }) => body.kind === "item" && body.item.type === "hookRun")?.id,
  );
  const at = { team: useTeam(), task: task.id };
  const runs = useRead("GET /teams/:team/tasks/:task/hook-runs", at, { anew: newest, keepsPrevious: true });
  return (
    <Parts>
      <Part title={t("Hooks that Codex finds")}>
        {task.isUntrusted && <p className="text-soft">{t("This task has code from a fork, so no hook runs in it.")}</p>}
        {!task.isUntrusted && task.base && <TaskHooks task={task} />}
        {!task.isUntrusted && !task.base && <p className="text-soft">{t("The task has no workspace yet.")}</p>}
      </Part>
      <Part title={t("Runs of hooks")}>
        <RunLog log={runs} linked={false} />
      </Part>
    </Parts>
  );
}
