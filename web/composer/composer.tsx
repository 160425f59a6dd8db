import { ArrowUp } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { limits } from "../../protocol/limits.ts";
import { AttachmentChips, UploadRefusals } from "../attachments/chips.tsx";
import { AttachButton, takePastedFiles, useDroppedFiles } from "../attachments/intake.tsx";
import { useUploads } from "../attachments/uploads.ts";
import { Button } from "../ui/button.tsx";
import { isPlainKey } from "../ui/keys.ts";
import { useRoomForSidebar, useTouch } from "../ui/media.ts";
import { ErrorNote } from "../ui/problem.tsx";
import { count } from "../ui/quantities.ts";
import type { DraftControl, Mode } from "./draft.ts";

type ComposerProps = {
  label: string;
  placeholder: string;
  control: DraftControl;
  /** A turn is under way, so a message either steers it or waits in the queue. */
  running?: boolean;
  /** Why nothing can be sent now. */
  refusal?: string | undefined;
  tall?: boolean;
  /** More that goes with the message, beside its attachments. */
  chips?: ReactNode;
  /** Choices about the message, left of the buttons. */
  options?: ReactNode;
  /** Below the box, or among the options where the screen is narrow. */
  settings: ReactNode;
  actions?: ReactNode;
};

function lengthRefusal({ length }: string): string | undefined {
  const excess = length - limits.promptCharacters;
  return excess > 0 ? `This message is ${count(excess, "character")} too long.` : undefined;
}

function KeyHint({ children }: { children: string }): ReactNode {
  return (
    <kbd aria-hidden className="font-sans text-xs font-normal touch:hidden">
      {children}
    </kbd>
  );
}

export function Composer(props: ComposerProps): ReactNode {
  const { label, placeholder, control, running, tall, chips, options, settings, actions } = props;
  const { draft, edit, sending } = control;
  const touch = useTouch();
  const wide = useRoomForSidebar();
  const field = useRef<HTMLTextAreaElement>(null);
  const uploads = useUploads(control.store);
  const dropping = useDroppedFiles(uploads.add);
  const isEmpty = draft.prompt.trim() === "";
  const uploading = uploads.pending.length > 0 ? "You can send this when the files have been uploaded." : undefined;
  const refusal = isEmpty ? "Write a message first." : (props.refusal ?? uploading ?? lengthRefusal(draft.prompt));

  // On a phone the focus would raise the keyboard over what one came to read.
  useEffect(() => {
    if (touch || !field.current) return;
    field.current.focus({ preventScroll: true });
    field.current.selectionStart = field.current.value.length;
  }, [touch]);

  function send(mode: Mode): void {
    if (!refusal && !sending) control.send(mode);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const modified = event.ctrlKey || event.metaKey;
    const sends = isPlainKey(event, "Enter") && (!touch || modified);
    const queues = isPlainKey(event, "Tab") && running && !touch && !modified && !isEmpty;
    if (!sends && !queues) return;
    event.preventDefault();
    send(sends && running ? "steer" : "queue");
  }

  return (
    <div className="flex shrink-0 flex-col gap-1.5">
      <ErrorNote error={control.error} />
      <UploadRefusals uploads={uploads} />
      <div
        className={`rounded-xl border bg-raised shadow-float ${dropping ? "border-dashed border-accent" : "border-edge has-[textarea:focus]:border-accent/70"}`}
      >
        <ul className="flex max-h-28 flex-wrap gap-1.5 overflow-y-auto px-2 pt-2 empty:hidden">
          {chips}
          <AttachmentChips
            attachments={draft.attachments}
            uploads={uploads}
            onChange={(attachments) => edit({ attachments })}
          />
        </ul>
        <textarea
          ref={field}
          aria-label={label}
          placeholder={dropping ? "Drop to attach" : placeholder}
          value={draft.prompt}
          readOnly={sending}
          onChange={(event) => edit({ prompt: event.target.value })}
          onKeyDown={onKeyDown}
          onPaste={(event) => takePastedFiles(event, uploads.add)}
          className={`typable field-sizing-content block max-h-[calc(var(--viewport-height,100dvh)*0.35)] w-full resize-none px-3.5 pt-3 pb-1 text-base outline-none ${tall ? "min-h-24" : "min-h-11"}`}
        />
        <p role="status" className="px-3.5 text-xs text-soft">
          {!isEmpty && refusal}
        </p>
        <div className="flex flex-wrap items-end justify-end gap-1.5 p-2 pt-1">
          <div className={`flex min-h-control flex-1 items-center md:gap-x-1 ${tall ? "min-w-0 flex-wrap" : ""}`}>
            <AttachButton onFiles={uploads.add} />
            {!wide && settings}
            {options}
          </div>
          {actions}
          {running ? (
            <>
              <Button aria-keyshortcuts="Tab" refusal={refusal} onClick={() => send("queue")}>
                Queue<KeyHint>⇥</KeyHint>
              </Button>
              <Button look="primary" aria-keyshortcuts="Enter" refusal={refusal} onClick={() => send("steer")}>
                Steer<KeyHint>↵</KeyHint>
              </Button>
            </>
          ) : (
            <Button
              look="primary"
              icon={ArrowUp}
              label="Send"
              busy={sending}
              refusal={refusal}
              onClick={() => send("queue")}
            />
          )}
        </div>
      </div>
      {wide && settings}
    </div>
  );
}
