import { Hand } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Choice, FieldValue, Request } from "../../protocol/requests.ts";
import { client } from "../sync/client.ts";
import { useCommand } from "../sync/commands.ts";
import { Button } from "../ui/button.tsx";
import { isPlainKey } from "../ui/keys.ts";
import { ErrorNote } from "../ui/problem.tsx";
import { RequestFieldView } from "./request-field.tsx";
import { RequestSubject } from "./request-subject.tsx";
import { answerValues, currentValue } from "./values.ts";

type CardProps = {
  task: string;
  request: Request;
  /** How many more wait behind it. */
  behind: number;
  /** Somebody else was first, or it expired. The card is gone by then, so the caller has to say so. */
  onTooLate(error: Error): void;
};

/** Never takes the focus and is no form, so that a key meant for the composer cannot approve anything. */
export function RequestCard({ task, request, behind, onTooLate }: CardProps): ReactNode {
  const [entered, setEntered] = useState<ReadonlyMap<string, FieldValue>>(new Map());
  const answer = useCommand(task, (envelope, { id, accepts }: Choice) => {
    const body = { choice: id, values: accepts ? answerValues(request.fields, entered) : {} };
    const input = { ...envelope, request: request.id, body };
    return client.call("POST /teams/:team/tasks/:task/requests/:request/answer", input).catch((error: unknown) => {
      if (!(error instanceof SlipwayError) || error.code !== "request_closed") throw error;
      onTooLate(error);
    });
  });
  const sent = answer.isPending || answer.isSuccess;
  const main = request.choices.find(({ accepts }) => accepts);

  function onKeyDown(event: KeyboardEvent): void {
    if (request.type === "questions" && main && !sent && isPlainKey(event, "Enter")) answer.mutate(main);
  }

  return (
    <section
      aria-label="Request"
      className="flex min-h-28 flex-col rounded-xl border border-warn/50 bg-raised shadow-float wrap-anywhere"
    >
      <div role="status" className="flex items-center gap-2 px-3 pt-2.5 pb-1.5">
        <Hand className="text-warn" />
        <h2 className="flex-1 font-medium">{request.title}</h2>
        {behind > 0 && <span className="shrink-0 text-xs text-soft">{behind} more waiting</span>}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div tabIndex={0} className="flex min-h-0 flex-col gap-2.5 overflow-y-auto px-3 *:shrink-0">
        <RequestSubject request={request} />
        {request.fields.map((field) => (
          <RequestFieldView
            key={field.name}
            field={field}
            value={currentValue(field, entered)}
            onChange={(value) => setEntered(new Map(entered).set(field.name, value))}
            onKeyDown={onKeyDown}
          />
        ))}
      </div>
      <div className="flex flex-wrap gap-1.5 p-3 pt-2.5">
        <div className="w-full empty:hidden">
          <ErrorNote error={answer.error} />
        </div>
        {request.choices.map((choice) => (
          <Button
            key={choice.id}
            look={choice === main ? "primary" : "plain"}
            busy={sent && answer.variables?.id === choice.id}
            wraps
            // The second click of a double click would land on the next request's card.
            onClick={(event) => event.detail < 2 && !sent && answer.mutate(choice)}
          >
            {choice.label}
          </Button>
        ))}
      </div>
    </section>
  );
}
