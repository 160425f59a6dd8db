import { Play, SlidersHorizontal } from "lucide-react";
import { type ReactNode, useState } from "react";
import { failedChecksPrompt } from "../../protocol/follow-ups.ts";
import type { Task } from "../../protocol/tasks.ts";
import { CheckRow } from "../conversation/check-row.tsx";
import { CheckChoices, tidied } from "../judging/check-choices.tsx";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { useCommand } from "../sync/commands.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { unlessIdle, VERDICTS } from "../tasks/status.ts";
import { useChangeRefusal } from "../together/rights.ts";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { ToggleLine } from "../ui/disclosure.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { StatusIcon } from "../ui/status.tsx";
import { AskButton } from "./ask-button.tsx";

const ROUTE = "GET /teams/:team/tasks/:task/checks";

function reasonOf({ verdict, checks }: Task): string {
  if (verdict === "stale") return t("The files have changed since they ran.");
  if (verdict !== "unverified") return t("Run by Slipway, not by the agent");
  return checks.length > 0 ? t("Not every check has run on these files.") : t("There is no check to run.");
}

function OwnChecksDialog({ task, onClose }: { task: Task; onClose(): void }): ReactNode {
  const [choice, setChoice] = useState({ ownChecks: task.ownChecks, checkRetries: task.checkRetries });
  const save = useCommand(task.id, (envelope) =>
    client.call("PATCH /teams/:team/tasks/:task", { ...envelope, body: tidied(choice) }),
  );
  return (
    <FormDialog
      title={t("This task's checks")}
      action={t("Save")}
      progress={save}
      onSubmit={() => save.mutate(undefined, { onSuccess: onClose })}
      onClose={onClose}
    >
      <CheckChoices choice={choice} onChange={setChoice} />
    </FormDialog>
  );
}

/** The verdict, and under it each check's receipt. */
export function Receipts({ task }: { task: Task }): ReactNode {
  const { verdict, checks } = task;
  const address = { team: useTeam(), task: task.id };
  const [chosen, setChosen] = useState<boolean>();
  const [isEditing, setEditing] = useState(false);
  const open = chosen ?? (verdict === "failed" || verdict === "stale");
  const logs = useRead(ROUTE, address, { enabled: open, version: String(checks.map(({ entry }) => entry)) });
  const run = useCommand(task.id, (envelope) => client.call("POST /teams/:team/tasks/:task/checks", envelope));
  const locked = useChangeRefusal(task);
  const prompt = async (): Promise<string> =>
    failedChecksPrompt((await client.call(ROUTE, address)).checks.filter(({ status }) => status === "failed"));

  return (
    <section aria-label={t("Checks")}>
      <ToggleLine open={open} onToggle={setChosen} className="px-4">
        <StatusIcon tone={VERDICTS[verdict].tone} label={t("Checks")} />
        <span className="shrink-0 font-medium text-ink">{VERDICTS[verdict].label}</span>
        <span className="flex-1 truncate text-xs">{reasonOf(task)}</span>
      </ToggleLine>
      {open && (
        <div className="pb-1.5 pl-7">
          {checks.map((check) => (
            <CheckRow
              key={check.command}
              check={check}
              output={logs.data?.checks.find(({ entry }) => entry === check.entry)?.log}
            />
          ))}
          {!locked && (
            <div className="flex flex-wrap gap-1.5 px-3 py-1">
              {verdict === "failed" && (
                <AskButton key={task.tree} task={task} prompt={prompt}>
                  {t("Have Codex fix it")}
                </AskButton>
              )}
              {checks.length > 0 && (
                <Button icon={Play} busy={run.isPending} refusal={unlessIdle(task)} onClick={() => run.mutate()}>
                  {t("Run the checks")}
                </Button>
              )}
              <Button look="quiet" icon={SlidersHorizontal} onClick={() => setEditing(true)}>
                {t("This task's checks")}
              </Button>
            </div>
          )}
          <ErrorNote error={run.error ?? logs.error} />
        </div>
      )}
      {isEditing && <OwnChecksDialog task={task} onClose={() => setEditing(false)} />}
    </section>
  );
}
