import { Check } from "lucide-react";
import type { ReactNode } from "react";
import type { AsyncUserInputQuestion } from "../../../protocol/codex/v2/AsyncUserInputQuestion.ts";
import { problemOf, SlipwayError } from "../../../protocol/errors.ts";
import { t } from "../../language/text.ts";
import { client } from "../../sync/client.ts";
import { useCommand } from "../../sync/commands.ts";
import { useWorkRefusal } from "../../together/rights.ts";
import { Button } from "../../ui/button.tsx";
import { ErrorNote } from "../../ui/problem.tsx";

type QuestionProps = AsyncUserInputQuestion & { task: string; id: string };

/** Codex works on while it waits for this answer, so the answer is an ordinary steer. */
export function Question({ task, id, title, options }: QuestionProps): ReactNode {
  const answer = useCommand(task, (envelope, option: string) => {
    const body = { prompt: `${title}\n${option}`, mode: "steer" } as const;
    // The question is the key, so that it is answered once, whatever the device.
    const input = { ...envelope, idempotencyKey: `question-${id}`, body };
    return client.call("POST /teams/:team/tasks/:task/messages", input).catch((error: unknown) => {
      if (problemOf(error).code !== "idempotency_conflict") throw error;
      throw new SlipwayError(
        "request_closed",
        t("You have already answered this."),
        t("Send a message to correct it."),
      );
    });
  });
  const readOnly = useWorkRefusal();
  return (
    <fieldset className="card mt-2 flex min-w-0 flex-col gap-2 p-3 wrap-anywhere">
      <legend className="float-left font-medium">{title}</legend>
      <div className="flex flex-wrap gap-1.5">
        {options?.map((option) => (
          <Button
            key={option}
            wraps
            icon={answer.isSuccess && answer.variables === option ? Check : undefined}
            busy={answer.isPending && answer.variables === option}
            refusal={answer.isSuccess ? t("You have answered.") : readOnly}
            onClick={() => answer.mutate(option)}
          >
            {option}
          </Button>
        ))}
        {!options?.length && <p className="text-soft">{t("Answer with a message.")}</p>}
      </div>
      <ErrorNote error={answer.error} />
    </fieldset>
  );
}
