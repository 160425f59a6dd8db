import { ArrowUp, AtSign, Mic, TextCursorInput } from "lucide-react";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { limits } from "../../protocol/limits.ts";
import type { Task } from "../../protocol/tasks.ts";
import { AttachButton, takePastedFiles, useDroppedFiles } from "../attachments/intake.tsx";
import { attachFiles, useResumedUploads } from "../attachments/uploads.ts";
import { CrashBoundary } from "../frame/crash-boundary.tsx";
import { deferred } from "../frame/deferred.tsx";
import { t } from "../language/text.ts";
import type { Mode } from "../outbox/letters.ts";
import { useActions } from "../palette/actions.ts";
import { useTeam } from "../sync/session.ts";
import { useStore } from "../sync/store.ts";
import { Button } from "../ui/button.tsx";
import { useRoomForSidebar, useTouch } from "../ui/media.ts";
import BudgetNotice from "../usage/budget-notice.tsx";
import { type Draft, draftsAwaitingSound, taskDraft, useDraft } from "./draft.ts";
import { DraftChips, DraftRefusals } from "./draft-chips.tsx";
import { type FieldHandle, PromptField } from "./prompt-field.tsx";
import { SettingsBar } from "./settings-bar.tsx";
import type { Subject } from "./suggestions/suggestion.ts";

const Voice = deferred(() => import("../voice/voice.tsx"), null);

type ComposerProps = {
  label: string;
  placeholder: string;
  subject: Subject;
  /** The task that a call would be with. */
  task?: Task;
  onSend(mode: Mode): void;
  /** A turn is under way, so a message either steers it or waits in the queue. */
  running?: boolean;
  /** Why nothing can be sent now. */
  refusal?: string | undefined;
  /** Something else on the page has a better claim to the focus. */
  leavesFocus?: boolean;
  /** More that goes with the message, beside its attachments. */
  chips?: ReactNode;
  /** Says who will read the message. */
  audience?: ReactNode;
  /** Left of the buttons. */
  badge?: ReactNode;
  actions?: ReactNode;
};

function refusalOf({ prompt, uploads, references, mentions }: Draft, { audience }: Subject): string | undefined {
  const count = prompt.length - limits.promptCharacters;
  if (uploads.length > 0) return t("You can send this when the files have been uploaded.");
  if (mentions?.length && audience?.shared === false) return t("Share the task to mention somebody.");
  if (references.length > limits.references) {
    return t("A message can point to {count} files and skills.", { count: limits.references });
  }
  if (count <= 0) return undefined;
  return t("This message is {count} character too long.|This message is {count} characters too long.", { count });
}

function KeyHint({ children }: { children: string }): ReactNode {
  return (
    <kbd aria-hidden className="font-sans text-xs font-normal touch:hidden">
      {children}
    </kbd>
  );
}

export function Composer(props: ComposerProps): ReactNode {
  const { label, placeholder, subject, running, chips, audience, badge, actions } = props;
  const team = useTeam();
  const draft = taskDraft(team, subject.task);
  const touch = useTouch();
  const wide = useRoomForSidebar();
  const field = useRef<FieldHandle>(null);
  const attach = (files: File[]): void => attachFiles(team, draft, files);
  const dropping = useDroppedFiles(attach);
  const isEmpty = useDraft(draft, ({ prompt }) => !/\S/.test(prompt));
  const awaitsSound = useStore(draftsAwaitingSound).includes(draft);
  const ownRefusal = useDraft(draft, (held) =>
    awaitsSound ? t("Finish or discard the recording first.") : refusalOf(held, subject),
  );
  const refusal = isEmpty ? t("Write a message first.") : (props.refusal ?? ownRefusal);
  // On a phone the focus would raise the keyboard over what one came to read.
  const [takesFocus] = useState(!touch && !props.leavesFocus);
  const [voice, setVoice] = useState<"choosing" | "loaded">();

  useResumedUploads(team, draft);
  // Before the first paint, or a key that is pressed right after it would be lost.
  useLayoutEffect(() => {
    if (takesFocus) field.current?.focus();
  }, [takesFocus]);
  useActions(() => [
    {
      id: "compose",
      title: t("Go to the composer"),
      icon: TextCursorInput,
      keys: "R",
      run: () => field.current?.focus(),
    },
  ]);

  function send(mode: Mode): void {
    if (!refusal) props.onSend(mode);
  }

  const settings = subject.control && <SettingsBar control={subject.control} brief={running} />;
  const microphone = subject.control && (
    <Button look="quiet" icon={Mic} label={t("Voice")} onClick={() => setVoice("choosing")} />
  );
  const isCrowded = running && !wide;
  return (
    <>
      <DraftRefusals draft={draft} />
      <BudgetNotice />
      {(voice || awaitsSound) && subject.control && (
        <CrashBoundary key={subject.task}>
          <Voice
            draft={draft}
            control={subject.control}
            audience={subject.audience}
            task={props.task}
            isChoosing={voice === "choosing"}
            onClose={() => setVoice("loaded")}
          />
        </CrashBoundary>
      )}
      <div className="flex shrink-0 flex-col gap-1.5">
        <div
          className={`relative rounded-xl border bg-raised shadow-float ${dropping ? "border-dashed border-accent" : "border-edge focus-within:border-accent/70"}`}
        >
          <DraftChips draft={draft}>{chips}</DraftChips>
          {/* A phone's row of buttons has no room for them. */}
          <div className="flex items-start *:last:min-w-0 *:last:flex-1">
            {!wide && audience && (
              <div className="order-last flex pr-2">
                {isCrowded && microphone}
                {audience}
              </div>
            )}
            <PromptField
              ref={field}
              draft={draft}
              subject={subject}
              label={label}
              placeholder={dropping ? t("Drop to attach") : placeholder}
              tall={subject.task === null}
              onEnter={() => send(running ? "steer" : "queue")}
              onTab={running && !isEmpty ? () => send("queue") : undefined}
              onPaste={(event) => takePastedFiles(event, attach)}
            />
          </div>
          <p role="status" className="px-3.5 text-xs text-soft">
            {!isEmpty && refusal}
          </p>
          {/* biome-ignore lint/a11y/noStaticElementInteractions: only keeps the focus, and a phone's keyboard, in the text field */}
          <div
            className="flex flex-wrap items-end justify-end gap-1.5 p-2 pt-1"
            onMouseDown={(event) =>
              event.target instanceof Element && !event.target.closest("dialog") && event.preventDefault()
            }
          >
            <div className="flex min-h-control flex-1 items-center md:gap-x-0.5">
              <AttachButton onFiles={attach} />
              {!subject.isPlain && (
                <Button
                  look="quiet"
                  icon={AtSign}
                  label={t("Files, skills and commands")}
                  onClick={() => field.current?.toggleMenu()}
                />
              )}
              {wide ? audience : settings}
              {badge}
            </div>
            {!isCrowded && microphone}
            {actions}
            {running ? (
              <>
                <Button aria-keyshortcuts="Tab" refusal={refusal} onClick={() => send("queue")}>
                  {t("Queue")}
                  <KeyHint>⇥</KeyHint>
                </Button>
                <Button look="primary" aria-keyshortcuts="Enter" refusal={refusal} onClick={() => send("steer")}>
                  {t("Steer")}
                  <KeyHint>↵</KeyHint>
                </Button>
              </>
            ) : (
              <Button look="primary" icon={ArrowUp} label={t("Send")} refusal={refusal} onClick={() => send("queue")} />
            )}
          </div>
        </div>
        {wide && settings}
      </div>
    </>
  );
}
