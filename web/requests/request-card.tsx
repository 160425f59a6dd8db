import { CheckCheck, Hand } from "lucide-react";
import { type KeyboardEvent, type MouseEvent, type ReactNode, useState } from "react";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Choice, FieldValue, Request } from "../../protocol/requests.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { useCommand } from "../sync/commands.ts";
import { useWorkRefusal } from "../together/rights.ts";
import { Button } from "../ui/button.tsx";
import { isPlainKey } from "../ui/keys.ts";
import { ErrorNote } from "../ui/problem.tsx";
import { RequestFieldView } from "./request-field.tsx";
import { RequestSubject } from "./request-subject.tsx";
import { answerValues, currentValue } from "./values.ts";
import { choiceLabel, requestTitle } from "./wording.ts";

type CardProps = {
  task: string;
  request: Request;
  /** How many more wait behind it. */
  behind: number;
  /** It is one of several, so its title names it. */
  listed: boolean | undefined;
  /** The address names it. */
  sought: boolean;
  onAnswer(): void;
  /** Somebody else was first, or it expired. The card is gone by then, so the caller has to say so. */
  onTooLate(error: Error): void;
};

function takeFocus(card: HTMLElement | null): void {
  card?.focus();
}

/** No button of it ever takes the focus, and it is no form, so that a key meant for the composer cannot approve anything. */
export function RequestCard({ task, request, behind, listed, sought, onAnswer, onTooLate }: CardProps): ReactNode {
  const [entered, setEntered] = useState<ReadonlyMap<string, FieldValue>>(new Map());
  const answer = useCommand(task, (envelope, { id, accepts }: Choice) => {
    onAnswer();
    const body = { choice: id, values: accepts ? answerValues(request.fields, entered) : {} };
    const input = { ...envelope, request: request.id, body };
    return client.call("POST /teams/:team/tasks/:task/requests/:request/answer", input).catch((error: unknown) => {
      if (!(error instanceof SlipwayError) || error.code !== "request_closed") throw error;
      onTooLate(error);
    });
  });
  const readOnly = useWorkRefusal();
  const sent = answer.isPending || answer.isSuccess;
  // Further ways to accept reach beyond this request, so they stand apart.
  const [main, ...lasting] = request.choices.filter(({ accepts }) => accepts);

  function choose({ detail: clicks }: MouseEvent, choice: Choice): void {
    // A double click on the previous request's card ends on this one.
    const isLeftOver = clicks > 1 && answer.isIdle;
    if (!isLeftOver && !sent) answer.mutate(choice);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (request.type === "questions" && main && !sent && !readOnly && isPlainKey(event, "Enter")) answer.mutate(main);
  }

  const offer = (choice: Choice, look: "primary" | "plain" | "quiet"): ReactNode => (
    <Button
      key={choice.id}
      wraps
      look={look}
      refusal={readOnly}
      icon={lasting.includes(choice) ? CheckCheck : undefined}
      busy={sent && answer.variables?.id === choice.id}
      onClick={(event) => choose(event, choice)}
    >
      {choiceLabel(choice.label)}
    </Button>
  );

  return (
    <section
      ref={sought ? takeFocus : undefined}
      tabIndex={-1}
      role={listed ? "group" : undefined}
      aria-label={listed ? requestTitle(request.title) : t("Request")}
      className="flex max-h-120 min-h-36 flex-col overflow-y-auto rounded-xl border border-warn/50 bg-raised shadow-float wrap-anywhere"
    >
      <div role="status" className="flex items-center gap-2 px-3 pt-2.5 pb-1.5">
        <Hand className="text-warn" />
        <h2 className="flex-1 font-medium">{requestTitle(request.title)}</h2>
        {behind > 0 && (
          <span className="shrink-0 text-xs text-soft">{t("{count} more waiting", { count: behind })}</span>
        )}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div tabIndex={0} className="flex min-h-10 flex-col gap-2.5 overflow-y-auto px-3 *:shrink-0">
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
      <div className="flex flex-wrap gap-1.5 p-3 pt-2.5 max-md:*:grow">
        <div className="w-full empty:hidden">
          <ErrorNote error={answer.error} />
        </div>
        {request.choices
          .filter((choice) => !lasting.includes(choice))
          .map((choice) => offer(choice, choice === main ? "primary" : "plain"))}
      </div>
      <div className="flex max-h-28 shrink-0 flex-wrap overflow-y-auto border-t px-0.5 text-xs *:my-0.5 empty:hidden">
        {lasting.map((choice) => offer(choice, "quiet"))}
      </div>
    </section>
  );
}
