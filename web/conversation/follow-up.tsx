import { FoldVertical, GitPullRequestArrow, ScanSearch, Square } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { NewGoal } from "../../protocol/activity.ts";
import type { TaskSettings } from "../../protocol/settings.ts";
import type { Task } from "../../protocol/tasks.ts";
import { Composer } from "../composer/composer.tsx";
import { editDraft, taskDraft } from "../composer/draft.ts";
import { stillInForce } from "../composer/settings.ts";
import { DeliverDialog } from "../delivery/later.ts";
import { GoalDialog } from "../goal/later.ts";
import { t } from "../language/text.ts";
import { post } from "../outbox/letters.ts";
import { useActions } from "../palette/actions.ts";
import { ReviewDialog } from "../review/later.ts";
import { client } from "../sync/client.ts";
import { useCommand } from "../sync/commands.ts";
import { useRead } from "../sync/queries.ts";
import { useSession, useTeam } from "../sync/session.ts";
import { useTaskView } from "../tasks/addresses.ts";
import { unlessIdle } from "../tasks/status.ts";
import { AudienceButton } from "../together/audience-button.tsx";
import { useChangeRefusal } from "../together/rights.ts";
import { Button } from "../ui/button.tsx";
import { useRoomForSidebar } from "../ui/media.ts";
import { ErrorNote } from "../ui/problem.tsx";
import { ScriptedBadge } from "../ui/status.tsx";

function NextTurnNote({ task }: { task: Task }): ReactNode {
  const kept = task.status === "idle" ? [] : stillInForce(task.turn.settings, task.settings);
  if (kept.length === 0) return null;
  return (
    <p role="status" className="text-xs text-soft">
      {t("The change holds from the next turn. This one keeps {settings}.", { settings: kept.join(", ") })}
    </p>
  );
}

function NewGoalDialog({ task, onClose }: { task: Task; onClose(): void }): ReactNode {
  const draft = taskDraft(useTeam(), task.id);
  const set = useCommand(task.id, async (envelope, body: NewGoal) => {
    await client.call("PUT /teams/:team/tasks/:task/goal", { ...envelope, body });
    if (draft.get().prompt === body.objective) editDraft(draft, { prompt: "" });
  });
  return (
    <GoalDialog
      initial={{ objective: draft.get().prompt, tokenBudget: null }}
      replaces={task.goal !== null}
      progress={set}
      onSet={(goal) => set.mutate(goal, { onSuccess: onClose })}
      onClose={onClose}
    />
  );
}

function placeholderOf({ status, settings }: Task, wide: boolean): string {
  if (status !== "idle") return wide ? t("Steer this turn, or queue the next") : t("Steer, or queue the next");
  return settings.plan ? t("Ask for a plan, or for changes to it") : t("Send a follow-up");
}

export function FollowUp({ task }: { task: Task }): ReactNode {
  const session = useSession();
  const [view] = useTaskView(task.id);
  const wide = useRoomForSidebar();
  const address = { team: session.team.id, task: task.id };
  const [settingGoal, setSettingGoal] = useState(false);
  const [dialog, setDialog] = useState<"review" | "deliver">();
  const close = (): void => setDialog(undefined);
  const noFiles = task.base ? undefined : t("The task has no files.");
  const locked = useChangeRefusal(task);
  const models = useRead("GET /teams/:team/tasks/:task/models", address, { version: `build ${task.build}` });
  const stop = useCommand(task.id, (envelope) => client.call("POST /teams/:team/tasks/:task/stop", envelope));
  const compact = useCommand(task.id, (envelope) => client.call("POST /teams/:team/tasks/:task/compact", envelope));
  const change = useCommand(task.id, (envelope, settings: Partial<TaskSettings>) =>
    client.call("PATCH /teams/:team/tasks/:task", { ...envelope, body: { settings } }),
  );
  const running = task.status !== "idle";
  const stopping = stop.isPending || task.status === "stopping";

  useActions(() => [
    {
      id: "stop",
      title: t("Stop the turn"),
      icon: Square,
      keys: "Mod+.",
      refusal: running || task.pause ? undefined : t("No turn is running."),
      run: () => stop.mutate(),
    },
    {
      id: "compact",
      title: t("Compact the context"),
      icon: FoldVertical,
      refusal: running ? t("Wait for the turn to end.") : undefined,
      run: () => compact.mutate(),
    },
    { id: "review", title: t("Review with Codex"), icon: ScanSearch, refusal: noFiles, run: () => setDialog("review") },
    {
      id: "deliver",
      title: t("Deliver the task"),
      icon: GitPullRequestArrow,
      refusal: locked ?? noFiles ?? unlessIdle(task),
      run: () => setDialog("deliver"),
    },
  ]);

  const outcome = (
    <>
      <ErrorNote error={change.error} />
      <NextTurnNote task={task} />
    </>
  );
  const control = {
    settings: task.settings,
    models: models.data?.models ?? [],
    outcome,
    onChange: change.mutate,
    onGoal: () => setSettingGoal(true),
  };
  const stopButton = running && (
    <Button busy={stopping} className="max-md:px-2.5!" onClick={() => stop.mutate()}>
      {!stopping && <Square className="size-3 fill-current max-md:hidden" />}
      <span className={stopping ? "max-md:sr-only" : undefined}>{stopping ? t("Stopping") : t("Stop")}</span>
    </Button>
  );

  return (
    <>
      <div className="flex flex-col gap-1.5 empty:hidden [&>p]:px-3.5">
        <ErrorNote error={running ? stop.error : compact.error} />
        {outcome}
      </div>
      <Composer
        label={t("Follow-up")}
        placeholder={placeholderOf(task, wide)}
        subject={{
          task: task.id,
          workspace: task.base ? { task: task.id } : { environment: task.environment },
          control,
          audience: task,
        }}
        task={task}
        audience={<AudienceButton task={task} />}
        running={running}
        leavesFocus={view.request !== undefined}
        badge={wide && task.scriptedModel && <ScriptedBadge />}
        actions={stopButton}
        onSend={(mode) => post(session, { task: task.id, mode })}
      />
      {dialog === "review" && <ReviewDialog task={task} onClose={close} />}
      {dialog === "deliver" && <DeliverDialog task={task} onClose={close} />}
      {settingGoal && <NewGoalDialog task={task} onClose={() => setSettingGoal(false)} />}
    </>
  );
}
