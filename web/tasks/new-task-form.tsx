import { Box, GitBranch, Target } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import type { Environment } from "../../protocol/environments.ts";
import { Chip } from "../attachments/chips.tsx";
import { Composer } from "../composer/composer.tsx";
import { newTaskDraft, useDraft } from "../composer/draft.ts";
import { amongListed } from "../composer/settings.ts";
import { SettingsBar } from "../composer/settings-bar.tsx";
import { GoalDialog } from "../goal/goal-dialog.tsx";
import { client } from "../sync/client.ts";
import { useTeam } from "../sync/session.ts";
import { useStore } from "../sync/store.ts";
import { Select, VERBATIM } from "../ui/field.tsx";
import { count } from "../ui/quantities.ts";
import { ScriptedBadge } from "../ui/status.tsx";

const UNPUBLISHED = "Publish an environment first. Your draft is kept.";

/** `environments` are the published ones. */
export function NewTaskForm({ environments }: { environments: Environment[] }): ReactNode {
  const team = useTeam();
  const [, navigate] = useLocation();
  const [settingGoal, setSettingGoal] = useState(false);
  const store = newTaskDraft(team);
  const draft = useStore(store);
  const environment =
    environments.find(({ name }) => name === draft.environment) ??
    environments.find(({ published }) => !published?.scriptedModel) ??
    environments[0];
  const models = environment?.published?.models ?? [];
  const settings = amongListed(draft.settings, models);

  const control = useDraft(store, async (call) => {
    if (!environment) throw new Error(UNPUBLISHED);
    const sentFrom = location.pathname;
    const choices = { settings, branch: draft.branch.trim() || undefined, goal: draft.goal ?? undefined };
    const body = { ...call.body, ...choices, environment: environment.name };
    const task = await client.call("POST /teams/:team/tasks", { team, ...call, body });
    if (location.pathname === sentFrom) navigate(`/tasks/${task.id}`);
  });
  const { edit } = control;

  const goalChip = draft.goal && (
    <Chip name="the goal" onRemove={() => edit({ goal: null })}>
      <Target className="size-3.5 text-accent" />
      <span className="truncate">{draft.goal.objective}</span>
      {draft.goal.tokenBudget && <span className="shrink-0 text-soft">{count(draft.goal.tokenBudget, "token")}</span>}
    </Chip>
  );

  const options = environment && (
    <>
      <Select
        icon={Box}
        aria-label="Environment"
        value={environment.name}
        onChange={(event) => edit({ environment: event.target.value, branch: "" })}
      >
        {environments.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </Select>
      <span className="relative flex min-w-0 items-center">
        <GitBranch className="pointer-events-none absolute left-2 text-soft" />
        <input
          {...VERBATIM}
          aria-label="Branch"
          placeholder="Default branch"
          value={draft.branch}
          onChange={(event) => edit({ branch: event.target.value })}
          className="typable field-sizing-content h-control max-w-56 min-w-24 rounded-md pr-2 pl-7.5 font-medium placeholder:font-normal hover:bg-hover"
        />
      </span>
      {environment.published?.scriptedModel && <ScriptedBadge />}
    </>
  );

  return (
    <>
      <Composer
        tall
        label="Prompt"
        placeholder={settings.plan ? "Describe what to plan" : "Describe a change, or ask about the code"}
        control={control}
        refusal={environment ? undefined : UNPUBLISHED}
        chips={goalChip}
        options={options}
        settings={
          <SettingsBar
            settings={settings}
            models={models}
            onChange={(change) => edit({ settings: { ...settings, ...change } })}
            onGoal={() => setSettingGoal(true)}
          />
        }
      />
      {settingGoal && (
        <GoalDialog
          initial={draft.goal ?? { objective: draft.prompt, tokenBudget: null }}
          onSet={(goal) => {
            edit({ goal, prompt: draft.prompt || goal.objective });
            setSettingGoal(false);
          }}
          onClose={() => setSettingGoal(false)}
        />
      )}
    </>
  );
}
