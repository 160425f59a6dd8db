import { Check, CornerUpLeft } from "lucide-react";
import type { ReactNode } from "react";
import type { Task } from "../../protocol/tasks.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { useCommand } from "../sync/commands.ts";
import { useWorkRefusal } from "../together/rights.ts";
import { Button } from "../ui/button.tsx";
import { ErrorNote } from "../ui/problem.tsx";

type AskProps = {
  task: Pick<Task, "id" | "reviewOf">;
  prompt(): string | Promise<string>;
  look?: "plain" | "primary";
  onSent?(): void;
  children: ReactNode;
};

/** Sends a follow-up in one click. From a review it goes to the task that was reviewed. */
export function AskButton({ task, prompt, look, onSent, children }: AskProps): ReactNode {
  const send = useCommand(task.reviewOf ?? task.id, async (envelope) => {
    await client.call("POST /teams/:team/tasks/:task/messages", { ...envelope, body: { prompt: await prompt() } });
    onSent?.();
  });
  if (useWorkRefusal()) return null;
  return (
    <>
      <Button
        look={look}
        icon={send.isSuccess ? Check : CornerUpLeft}
        busy={send.isPending}
        refusal={send.isSuccess ? t("Codex has this already.") : undefined}
        onClick={() => send.mutate()}
      >
        {send.isSuccess ? t("Sent") : children}
      </Button>
      {send.error && (
        <div className="w-full">
          <ErrorNote error={send.error} />
        </div>
      )}
    </>
  );
}
