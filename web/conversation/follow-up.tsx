import { Square } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { NewGoal } from "../../protocol/activity.ts";
import { problemOf } from "../../protocol/errors.ts";
import type { TaskSettings } from "../../protocol/settings.ts";
import type { Task } from "../../protocol/tasks.ts";
import { Composer } from "../composer/composer.tsx";
import { taskDraft, useDraft } from "../composer/draft.ts";
import { stillInForce } from "../composer/settings.ts";
import { SettingsBar } from "../composer/settings-bar.tsx";
import { GoalDialog } from "../goal/goal-dialog.tsx";
import { client } from "../sync/client.ts";
import { useCommand } from "../sync/commands.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { Button } from "../ui/button.tsx";
import { useRoomForSidebar } from "../ui/media.ts";
import { ErrorNote } from "../ui/problem.tsx";
import { ScriptedBadge } from "../ui/status.tsx";

function NextTurnNote({ task }: { task: Task }): ReactNode {
  const kept = task.status === "idle" ? [] : stillInForce(task.turn.settings, task.settings);
  if (kept.length === 0) return null;
  return (
    <p role="status" className="text-xs text-soft">
      The change holds from the next turn. This one keeps {kept.join(", ")}.
    </p>
  );
}

function NewGoalDialog({ task, onClose }: { task: Task; onClose(): void }): ReactNode {
  const set = useCommand(task.id, (envelope, body: NewGoal) =>
    client.call("PUT /teams/:team/tasks/:task/goal", { ...envelope, body }),
  );
  return (
    <GoalDialog
      initial={{ objective: "", tokenBudget: null }}
      replaces={task.goal !== null}
      progress={set}
      onSet={(goal) => set.mutate(goal, { onSuccess: onClose })}
      onClose={onClose}
    />
  );
}

function placeholderOf({ status, settings }: Task): string {
  if (status !== "idle") return "Steer this turn, or queue the next";
  return settings.plan ? "Ask for a plan, or for changes to it" : "Send a follow-up";
}

export function FollowUp({ task }: { task: Task }): ReactNode {
  const team = useTeam();
  const wide = useRoomForSidebar();
  const address = { team, task: task.id };
  const [settingGoal, setSettingGoal] = useState(false);
  const control = useDraft(taskDraft(team, task.id), (call, mode) =>
    client
      .call("POST /teams/:team/tasks/:task/messages", { ...address, ...call, body: { ...call.body, mode } })
      .catch((error: unknown) => {
        // The edge already has this very draft, sent in the other mode.
        if (problemOf(error).code !== "idempotency_conflict") throw error;
      }),
  );
  const models = useRead("GET /teams/:team/tasks/:task/models", address, { version: `build ${task.build}` });
  const stop = useCommand(task.id, (envelope) => client.call("POST /teams/:team/tasks/:task/stop", envelope));
  const change = useCommand(task.id, (envelope, settings: Partial<TaskSettings>) =>
    client.call("PATCH /teams/:team/tasks/:task", { ...envelope, body: { settings } }),
  );
  const running = task.status !== "idle";
  const stopping = stop.isPending || task.status === "stopping";

  const outcome = (
    <>
      <ErrorNote error={change.error} />
      <NextTurnNote task={task} />
    </>
  );
  const stopButton = running && (
    <Button busy={stopping} className="max-md:px-2.5!" onClick={() => stop.mutate()}>
      {!stopping && <Square className="size-3 fill-current" />}
      {stopping ? "Stopping" : "Stop"}
    </Button>
  );

  return (
    <>
      <div className="flex flex-col gap-1.5 empty:hidden [&>p]:px-3.5">
        <ErrorNote error={running ? stop.error : null} />
        {outcome}
      </div>
      <Composer
        label="Follow-up"
        placeholder={placeholderOf(task)}
        control={control}
        running={running}
        options={wide && task.scriptedModel && <ScriptedBadge />}
        actions={stopButton}
        settings={
          <SettingsBar
            settings={task.settings}
            models={models.data?.models ?? []}
            brief={running}
            outcome={outcome}
            onChange={change.mutate}
            onGoal={() => setSettingGoal(true)}
          />
        }
      />
      {settingGoal && <NewGoalDialog task={task} onClose={() => setSettingGoal(false)} />}
    </>
  );
}
