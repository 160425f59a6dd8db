import { ArrowLeft } from "lucide-react";
import { type ReactNode, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import type { ReviewTarget } from "../../protocol/review.ts";
import type { Task } from "../../protocol/tasks.ts";
import { editDraft, taskDraft } from "../composer/draft.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { useCommand } from "../sync/commands.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { taskHref } from "../tasks/addresses.ts";
import { Button } from "../ui/button.tsx";
import { Choice } from "../ui/choice-list.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { TextArea } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { isComposing } from "../ui/keys.ts";
import { type Option, Picker } from "../ui/picker.tsx";
import { Loading } from "../ui/placeholder.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { shortCommit } from "../ui/quantities.ts";

type Step = "kind" | "branch" | "commit" | "custom";

function Instructions({ initial, onSubmit }: { initial: string; onSubmit(instructions: string): void }): ReactNode {
  const [text, setText] = useState(initial);
  return (
    <Form onSubmit={() => onSubmit(text)}>
      <TextArea
        required
        autoFocus
        aria-label={t("What to review")}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || isComposing(event.nativeEvent)) return;
          event.preventDefault();
          event.currentTarget.form?.requestSubmit();
        }}
      />
      <Button type="submit" look="primary" className="self-end">
        {t("Review")}
      </Button>
    </Form>
  );
}

export default function ReviewDialog({ task, onClose }: { task: Task; onClose(): void }): ReactNode {
  const team = useTeam();
  const draft = taskDraft(team, task.id);
  const [step, setStep] = useState<Step>("kind");
  const isBusy = task.status !== "idle";
  const [wantsSeparate, setSeparate] = useState(false);
  const isListing = step === "branch" || step === "commit";
  const revisions = useRead(
    "GET /teams/:team/tasks/:task/revisions",
    { team, task: task.id },
    { enabled: isListing, anew: String(task.updatedAt) },
  );
  const review = useCommand(task.id, async (envelope, target: ReviewTarget) => {
    const body = { target, separate: wantsSeparate || isBusy };
    const { id } = await client.call("POST /teams/:team/tasks/:task/reviews", { ...envelope, body });
    if (target.kind === "custom" && target.instructions === draft.get().prompt) editDraft(draft, { prompt: "" });
    onClose();
    if (id !== task.id) navigate(taskHref(id));
  });
  const start = (target: ReviewTarget): void => void (review.isPending || review.mutate(target));

  const { branches = [], commits = [] } = revisions.data ?? {};
  const baseFirst = [...new Set([...branches.filter((branch) => branch === task.base?.branch), ...branches])];
  const options: Record<Exclude<Step, "custom">, Option[]> = {
    kind: [
      { id: "branch", label: t("Against a base branch"), choose: () => setStep("branch") },
      { id: "uncommitted", label: t("Uncommitted changes"), choose: () => start({ kind: "uncommitted" }) },
      { id: "commit", label: t("One commit"), choose: () => setStep("commit") },
      { id: "custom", label: t("Custom instructions"), choose: () => setStep("custom") },
    ],
    branch: baseFirst.map((branch) => ({ id: branch, label: branch, choose: () => start({ kind: "base", branch }) })),
    commit: commits.map(({ id, title }) => ({
      id,
      label: title,
      detail: shortCommit(id),
      alias: id,
      choose: () => start({ kind: "commit", commit: id }),
    })),
  };
  const labels = {
    kind: t("What to review"),
    branch: t("Find a branch"),
    commit: t("Find a commit by its title or hash"),
  };

  return (
    <Dialog title={t("Review with Codex")} onClose={onClose}>
      {step === "custom" ? (
        <Instructions
          initial={draft.get().prompt}
          onSubmit={(instructions) => start({ kind: "custom", instructions })}
        />
      ) : (
        <Picker
          key={step}
          label={labels[step]}
          options={options[step]}
          isLoading={isListing && revisions.isPending}
          onBack={() => setStep("kind")}
        />
      )}
      {review.isPending && <Loading />}
      <ErrorNote error={review.error ?? (isListing ? revisions.error : null)} />
      <Choice
        label={t("In a separate, read-only task")}
        hint={
          isBusy
            ? t("A turn is running, so the review gets the files from before it.")
            : t("This task stays free for other work.")
        }
        checked={wantsSeparate || isBusy}
        onChange={setSeparate}
      />
      <div className="flex justify-end gap-2">
        {step !== "kind" && (
          <Button look="quiet" icon={ArrowLeft} className="mr-auto" onClick={() => setStep("kind")}>
            {t("Back")}
          </Button>
        )}
        <Button onClick={onClose}>{t("Cancel")}</Button>
      </div>
    </Dialog>
  );
}
