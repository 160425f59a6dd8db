import { Target } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useLocation } from "wouter";
import type { Environment } from "../../protocol/environments.ts";
import { Chip } from "../attachments/chips.tsx";
import { Composer } from "../composer/composer.tsx";
import { type Draft, editDraft, newTaskDraft, useDraft } from "../composer/draft.ts";
import { isFullAccess, type SettingsControl } from "../composer/settings.ts";
import { GoalDialog } from "../goal/later.ts";
import { t } from "../language/text.ts";
import { created } from "../outbox/courier.ts";
import { post, posted } from "../outbox/letters.ts";
import { WaitingLetters } from "../outbox/waiting.tsx";
import { TRAY } from "../queue/strip.tsx";
import { useSession } from "../sync/session.ts";
import type { Store } from "../sync/store.ts";
import { ViewerNote } from "../together/later.ts";
import { useIsAdmin, useWorkRefusal } from "../together/rights.ts";
import { tokensOf } from "../ui/quantities.ts";
import { taskHref } from "./addresses.ts";
import { resolveStart, useDefaults, usePlaces } from "./new-task-places.ts";
import { NewTaskWhere } from "./new-task-where.tsx";

/** Opens the task that was last sent from here once it exists, unless another is being written by then. */
export function useOpeningWhenCreated(draft: Store<Draft>): void {
  const [, navigate] = useLocation();
  useEffect(
    () =>
      created.subscribe(() => {
        const made = created.get();
        if (!made || made.letter !== posted.get()?.id || draft.get().prompt.trim()) return;
        if (location.pathname !== taskHref(made.task)) navigate(taskHref(made.task));
      }),
    [draft, navigate],
  );
}

/** Without `environments`, it offers those that this browser last saw. */
export function NewTaskForm({ environments }: { environments: Environment[] | undefined }): ReactNode {
  const places = usePlaces(environments);
  const session = useSession();
  const readOnly = useWorkRefusal();
  const noEnvironment = useIsAdmin()
    ? t("Publish an environment first. Your draft is kept.")
    : t("No environment is open to you yet. Ask an admin.");
  const [settingGoal, setSettingGoal] = useState(false);
  const draft = newTaskDraft(session.team.id);
  // A keystroke in the prompt leaves this the same, and so renders nothing here.
  useDraft(draft, (held) => JSON.stringify([resolveStart(held, places).start, held.settings]));
  const defaults = useDefaults(resolveStart(draft.get(), places).start);
  useOpeningWhenCreated(draft);
  const resolved = resolveStart(draft.get(), places, defaults);
  const { start, settings, environment } = resolved;
  const { goal } = start;

  const control: SettingsControl = {
    settings,
    models: environment?.models ?? [],
    onChange: (change) =>
      editDraft(draft, {
        settings: { ...start.settings, ...change },
        wantsFullAccess: change.permissions ? isFullAccess(change) : start.wantsFullAccess,
      }),
    onGoal: () => setSettingGoal(true),
  };

  function send(): void {
    // The default may have been widened since it was shown.
    const permissions = isFullAccess(settings) ? start.settings.permissions : settings.permissions;
    post(session, { task: null, start: { ...start, settings: { ...start.settings, permissions } } });
    editDraft(draft, { wantsFullAccess: false, settings: { ...draft.get().settings, memory: undefined } });
    // The project's next task starts from its defaults again.
    if (start.project) editDraft(draft, { environment: "", directory: "" });
  }

  const goalChip = goal && (
    <Chip name={t("the goal")} onRemove={() => editDraft(draft, { goal: null })}>
      <Target className="size-3.5 text-accent" />
      <span className="truncate">{goal.objective}</span>
      {goal.tokenBudget && <span className="shrink-0 text-soft">{tokensOf(goal.tokenBudget, null)}</span>}
    </Chip>
  );

  if (readOnly) return <ViewerNote />;
  return (
    <div className="flex min-h-0 flex-col gap-1.5">
      <div className={`${TRAY} md:order-last`}>
        <WaitingLetters task={null} />
      </div>
      <NewTaskWhere draft={draft} places={places} {...resolved} />
      <Composer
        label={t("Prompt")}
        placeholder={settings.plan ? t("Describe what to plan") : t("Describe a change, or ask about the code")}
        subject={{ task: null, workspace: environment && { environment: environment.name }, control, audience: start }}
        refusal={environment ? undefined : noEnvironment}
        chips={goalChip}
        onSend={send}
      />
      {settingGoal && (
        <GoalDialog
          initial={goal ?? { objective: draft.get().prompt, tokenBudget: null }}
          onSet={(chosen) => {
            editDraft(draft, { goal: chosen, prompt: draft.get().prompt || chosen.objective });
            setSettingGoal(false);
          }}
          onClose={() => setSettingGoal(false)}
        />
      )}
    </div>
  );
}
