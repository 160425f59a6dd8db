import { type ReactNode, useCallback, useEffect, useState } from "react";
import { problemOf } from "../../protocol/errors.ts";
import { t } from "../language/text.ts";
import { useStore } from "../sync/store.ts";
import { Button } from "../ui/button.tsx";
import { ProblemNote } from "../ui/problem.tsx";
import type { Asking, Question, Wish } from "./asking.ts";
import { WishText } from "./wish.tsx";

/** The app chooses the moment, so a click that was meant for it must not count. */
const UNARMED_MS = 500;
const SETTLED_MS = 100;

const TITLES: Record<Wish["kind"], string> = {
  toolCall: t("Let the app call this tool? It may change things."),
  message: t("Send this to Codex as your message?"),
  download: t("Download this from the app?"),
  link: t("Open this address in a new tab?"),
  context: t("Let the app tell Codex this with the next message?"),
};

/** A person who has clicked at the foot of a tall app must find the question. Nobody else is scrolled anywhere. */
function bringIntoView(card: HTMLElement | null): void {
  const isInUse = card?.parentElement?.contains(document.activeElement) && navigator.userActivation.isActive;
  // Once its row has made room for it.
  if (isInUse) setTimeout(() => card?.scrollIntoView({ block: "nearest" }), SETTLED_MS);
}

function Confirmation({ question }: { question: Question }): ReactNode {
  const { kind, subject, text, answer } = question;
  const [isArmed, setArmed] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setArmed(true), UNARMED_MS);
    return () => clearTimeout(timer);
  }, []);
  // Blank lines can make the start of a text look like all of it, and not every browser shows a scroll bar.
  const [isCut, setCut] = useState(false);
  const watchCut = useCallback((box: HTMLDivElement) => {
    const observer = new ResizeObserver(() => setCut(box.scrollHeight > box.clientHeight));
    observer.observe(box);
    return () => observer.disconnect();
  }, []);
  const refusal = isArmed ? undefined : t("Read it first.");
  return (
    <section
      ref={bringIntoView}
      aria-label={t("The app asks")}
      className="flex min-h-0 flex-col gap-2 border-b bg-warn/5 p-3"
    >
      <p role="alert" className="font-medium">
        {TITLES[kind]}
      </p>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div ref={watchCut} tabIndex={0} className="flex max-h-48 min-h-0 flex-col gap-2 overflow-y-auto">
        {subject && <p className="font-mono text-xs wrap-anywhere">{subject}</p>}
        <WishText kind={kind} text={text} />
      </div>
      <div className="flex flex-wrap items-center justify-end gap-2">
        {isCut && <p className="mr-auto text-xs font-medium text-warn">{t("There is more. Scroll to read it all.")}</p>}
        <Button onClick={() => answer("decline")}>{t("Decline")}</Button>
        {kind === "context" && (
          <Button refusal={refusal} onClick={() => answer("always")}>
            {t("Always for this app")}
          </Button>
        )}
        <Button look="primary" refusal={refusal} onClick={() => answer("allow")}>
          {t("Allow")}
        </Button>
      </div>
    </section>
  );
}

/** Above the frame, where the app can neither draw nor move it. It takes no focus, and holds up nothing else. */
export function Confirmations({ asking }: { asking: Asking }): ReactNode {
  const [question] = useStore(asking.questions);
  const failure = useStore(asking.failure);
  if (question) return <Confirmation key={question.id} question={question} />;
  return (
    failure && (
      <div className="min-h-0 overflow-y-auto border-b p-2">
        <ProblemNote problem={problemOf(failure)}>
          <Button onClick={() => asking.failure.set(null)}>{t("Dismiss")}</Button>
        </ProblemNote>
      </div>
    )
  );
}
