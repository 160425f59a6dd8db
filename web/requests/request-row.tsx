import { Ban, Check, Hand, TimerOff } from "lucide-react";
import type { ReactNode } from "react";
import type { RequestRecord, RequestState } from "../../protocol/requests.ts";
import { unwrapShell } from "../../protocol/shell.ts";
import { t } from "../language/text.ts";
import { Disclosure } from "../ui/disclosure.tsx";
import { Ago } from "../ui/time.tsx";
import { RequestSubject } from "./request-subject.tsx";
import { answersInWords } from "./values.ts";
import { choiceLabel, grantsInWords, requestTitle } from "./wording.ts";

function outcomeOf(state: RequestState): { icon: ReactNode; words: string } {
  switch (state.status) {
    case "pending":
      return { icon: <Hand className="text-warn" />, words: t("Waiting for an answer") };
    case "expired":
      return { icon: <TimerOff />, words: t("Expired without an answer") };
    case "answered": {
      const icon = state.choice.accepts ? <Check className="text-good" /> : <Ban className="text-bad" />;
      return {
        icon,
        words: t("{person} chose “{choice}”", { person: state.by.name, choice: choiceLabel(state.choice.label) }),
      };
    }
  }
}

/** A request and what came of it, in the conversation and in the history. */
export function RequestRow({ request, state, cut }: RequestRecord & { cut?: ReactNode }): ReactNode {
  const { icon, words } = outcomeOf(state);
  const answers = state.status === "answered" ? answersInWords(request.fields, state.values) : [];
  const given = answers.map(({ answer }) => answer).join(" · ");
  const command = request.type === "command" && request.code && unwrapShell(request.code);
  const firstLine = request.code?.slice(0, 300).split("\n", 1)[0] ?? "";
  const subject = command
    ? command.slice(0, 300)
    : request.type === "permissions"
      ? grantsInWords(firstLine)
      : firstLine;
  const summary = (
    <>
      <span className="mt-1.75 self-start *:size-3.5">{icon}</span>
      <span className="min-w-0 py-1">
        <span className="block truncate">
          {!command && <span className="mr-2">{requestTitle(request.title)}</span>}
          <span className="font-mono text-xs text-ink/85">{subject}</span>
        </span>
        <span className="block truncate text-xs">
          {words}
          {given && `: ${given}`}
          {state.status !== "pending" && (
            <>
              {" · "}
              <Ago time={state.at} />
            </>
          )}
        </span>
      </span>
    </>
  );
  return (
    <Disclosure summary={summary}>
      <div className="mt-0.5 mb-2 ml-5.5 flex flex-col gap-2 text-soft wrap-anywhere">
        <RequestSubject request={request} />
        {request.fields.map(({ name, label }) => (
          <p key={name}>
            {label}
            <span className="block whitespace-pre-wrap text-ink">
              {answers.find((answer) => answer.name === name)?.answer}
            </span>
          </p>
        ))}
        {cut}
      </div>
    </Disclosure>
  );
}
