import { useMutation } from "@tanstack/react-query";
import { Play, SquarePen } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import type { Entry } from "../../protocol/journal.ts";
import type { Task } from "../../protocol/tasks.ts";
import { newTaskDraft } from "../composer/draft.ts";
import { client } from "../sync/client.ts";
import { useCommand } from "../sync/commands.ts";
import { useTeam } from "../sync/session.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { Due } from "../ui/time.tsx";

/** The newest prompt, uncut. It may lie before the entries that are loaded. */
async function lastPrompt(team: string, task: string, entries: readonly Entry[]): Promise<string> {
  const entry = entries.findLast(({ body }) => body.kind === "message" && body.action === "prompt");
  if (entry && !entry.whole) return entry.text;
  if (entry) {
    const position = String(entry.position);
    return (await client.call("GET /teams/:team/tasks/:task/entries/:position", { team, task, position })).text;
  }
  const before = entries[0]?.position;
  if (before === undefined) throw new Error("This task has no prompt to send again.");
  const page = await client.call("GET /teams/:team/tasks/:task/entries", { team, task, query: { before } });
  return lastPrompt(team, task, page.entries);
}

/** What can be done about a turn that failed, was interrupted or met a limit. */
export function Remedies({ task, entries }: { task: Task; entries: readonly Entry[] }): ReactNode {
  const team = useTeam();
  const [, navigate] = useLocation();

  const goOn = useCommand(task.id, (envelope) => client.call("POST /teams/:team/tasks/:task/continue", envelope));
  const stop = useCommand(task.id, (envelope) => client.call("POST /teams/:team/tasks/:task/stop", envelope));

  const rewrite = useMutation({
    async mutationFn() {
      const prompt = await lastPrompt(team, task.id, entries);
      const store = newTaskDraft(team);
      const unsent = store.get().prompt.replace(prompt, "").trim();
      // A draft that is waiting there must not be overwritten.
      const both = unsent ? `${prompt}\n\n${unsent}` : prompt;
      store.set({
        ...store.get(),
        settings: task.settings,
        prompt: both,
        environment: task.environment,
        branch: "",
        attempt: null,
      });
      navigate("/new");
    },
  });

  return (
    <>
      {task.pause && (
        <p className="w-full">
          The task goes on by itself <Due time={task.pause.until} />.
        </p>
      )}
      <Button icon={Play} busy={goOn.isPending} onClick={() => goOn.mutate()}>
        {task.pause ? "Continue now" : "Continue"}
      </Button>
      {task.pause && (
        <Button busy={stop.isPending} onClick={() => stop.mutate()}>
          Stop
        </Button>
      )}
      {task.base === null && (
        <Button icon={SquarePen} busy={rewrite.isPending} onClick={() => rewrite.mutate()}>
          Edit as a new task
        </Button>
      )}
      {task.turn.problem?.code.startsWith("model_") && (
        <Link href="/settings" className={buttonClass("plain")}>
          Model connection
        </Link>
      )}
      <div className="w-full empty:hidden">
        <ErrorNote error={goOn.error ?? stop.error ?? rewrite.error} />
      </div>
    </>
  );
}
