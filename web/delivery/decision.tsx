import { GitPullRequestArrow, ScanSearch } from "lucide-react";
import { type ReactNode, useState } from "react";
import { commentsPrompt } from "../../protocol/follow-ups.ts";
import type { Task } from "../../protocol/tasks.ts";
import { changeComments, commentsOf } from "../changes/comments.tsx";
import { t } from "../language/text.ts";
import { ReviewDialog } from "../review/later.ts";
import { useStore } from "../sync/store.ts";
import { unlessIdle } from "../tasks/status.ts";
import { useChangeRefusal, useWorkRefusal } from "../together/rights.ts";
import { Button } from "../ui/button.tsx";
import { AskButton } from "./ask-button.tsx";
import { DeliverDialog } from "./later.ts";

function SendComments({ task }: { task: Task }): ReactNode {
  const comments = useStore(commentsOf(task.id)).comments.filter(({ text }) => text.trim());
  if (comments.length === 0) return null;
  // What is typed while they are on their way stays.
  const forget = (): void => changeComments(task.id, (all) => all.filter((comment) => !comments.includes(comment)));
  return (
    <AskButton key={comments[0]?.id} task={task} look="primary" prompt={() => commentsPrompt(comments)} onSent={forget}>
      {t("Send {count} comment|Send {count} comments", { count: comments.length })}
    </AskButton>
  );
}

/** Below the diff: send it back, have it reviewed, or deliver it. */
export function Decision({ task }: { task: Task }): ReactNode {
  const [dialog, setDialog] = useState<"review" | "deliver">();
  const close = (): void => setDialog(undefined);
  const locked = useChangeRefusal(task);
  const status = task.delivery?.status;
  const nothing = task.changes || task.delivery ? undefined : t("No file differs from the base branch.");
  if (useWorkRefusal() || task.archived) return null;
  return (
    <div className="flex shrink-0 flex-wrap items-center justify-end gap-1.5 border-t p-2">
      <Button look="quiet" icon={ScanSearch} className="mr-auto" onClick={() => setDialog("review")}>
        {t("Review")}
      </Button>
      <SendComments task={task} />
      <Button
        icon={GitPullRequestArrow}
        busy={status === "pushing" || status === "opening"}
        refusal={locked ?? unlessIdle(task) ?? nothing}
        onClick={() => setDialog("deliver")}
      >
        {task.delivery?.tree ? t("Update") : t("Deliver")}
      </Button>
      {dialog === "review" && <ReviewDialog task={task} onClose={close} />}
      {dialog === "deliver" && <DeliverDialog task={task} onClose={close} />}
    </div>
  );
}
