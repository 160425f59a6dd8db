import { Box, GitBranch } from "lucide-react";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import type { Environment } from "../../protocol/environments.ts";
import type { NewTask } from "../../protocol/tasks.ts";
import { Composer } from "../composer/composer.tsx";
import { newTaskDraft, useDraft } from "../composer/draft.ts";
import { client } from "../sync/client.ts";
import { useTeam } from "../sync/session.ts";
import { Select, VERBATIM } from "../ui/field.tsx";
import { ScriptedBadge } from "../ui/status.tsx";

/** `environments` are the published ones. */
export function NewTaskForm({ environments }: { environments: Environment[] }): ReactNode {
  const team = useTeam();
  const [, navigate] = useLocation();
  const { draft, edit, send, sending, error } = useDraft<NewTask>(newTaskDraft(team), async (call) => {
    const sentFrom = location.pathname;
    const task = await client.call("POST /teams/:team/tasks", { team, ...call });
    if (location.pathname === sentFrom) navigate(`/tasks/${task.id}`);
  });
  const environment =
    environments.find(({ name }) => name === draft.environment) ??
    environments.find(({ published }) => !published?.scriptedModel) ??
    environments[0];

  function start(): void {
    if (!environment) return;
    send({ environment: environment.name, prompt: draft.prompt, branch: draft.branch.trim() || undefined });
  }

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
    <Composer
      tall
      label="Prompt"
      placeholder="Describe a change, or ask about the code"
      text={draft.prompt}
      onText={(prompt) => edit({ prompt })}
      onSend={start}
      sending={sending}
      error={error}
      refusal={environment ? undefined : "Publish an environment first. Your draft is kept."}
      options={options}
    />
  );
}
