import { ArrowUp } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { limits } from "../../protocol/limits.ts";
import { Button } from "../ui/button.tsx";
import { useTouch } from "../ui/media.ts";
import { ErrorNote } from "../ui/problem.tsx";
import { count } from "../ui/quantities.ts";

/** Safari ends a composition before the key that confirms it, and marks that key with this code alone. */
const IME_KEY_CODE = 229;

type ComposerProps = {
  label: string;
  placeholder: string;
  text: string;
  onText(text: string): void;
  onSend(): void;
  sending: boolean;
  error: Error | null;
  /** Why nothing can be sent now. */
  refusal?: string | undefined;
  tall?: boolean;
  /** Choices about the message, left of the buttons. */
  options?: ReactNode;
  actions?: ReactNode;
};

function isPlainEnter({ key, shiftKey, altKey, nativeEvent }: KeyboardEvent): boolean {
  return key === "Enter" && !shiftKey && !altKey && !nativeEvent.isComposing && nativeEvent.keyCode !== IME_KEY_CODE;
}

function lengthRefusal({ length }: string): string | undefined {
  const excess = length - limits.promptCharacters;
  return excess > 0 ? `This message is ${count(excess, "character")} too long.` : undefined;
}

export function Composer(props: ComposerProps): ReactNode {
  const { label, placeholder, text, onText, onSend, sending, error, tall, options, actions } = props;
  const touch = useTouch();
  const field = useRef<HTMLTextAreaElement>(null);
  const isEmpty = text.trim() === "";
  const refusal = isEmpty ? "Write a message first." : (props.refusal ?? lengthRefusal(text));

  // On a phone the focus would raise the keyboard over what one came to read.
  useEffect(() => {
    if (touch || !field.current) return;
    field.current.focus({ preventScroll: true });
    field.current.selectionStart = field.current.value.length;
  }, [touch]);

  function onKeyDown(event: KeyboardEvent): void {
    if (!isPlainEnter(event) || (touch && !event.ctrlKey && !event.metaKey)) return;
    event.preventDefault();
    if (!refusal && !sending) onSend();
  }

  return (
    <div className="flex flex-col gap-2">
      <ErrorNote error={error} />
      <div className="rounded-xl border border-edge bg-raised shadow-float has-[textarea:focus]:border-accent/70">
        <textarea
          ref={field}
          aria-label={label}
          placeholder={placeholder}
          value={text}
          readOnly={sending}
          onChange={(event) => onText(event.target.value)}
          onKeyDown={onKeyDown}
          className={`typable field-sizing-content block max-h-[calc(var(--viewport-height,100dvh)*0.35)] w-full resize-none px-3.5 pt-3 pb-1 text-base outline-none ${tall ? "min-h-24" : "min-h-11"}`}
        />
        <p role="status" className="px-3.5 text-xs text-soft">
          {!isEmpty && refusal}
        </p>
        <div className="flex items-end gap-1.5 p-2 pt-1">
          <div className="flex min-h-control min-w-0 flex-1 flex-wrap items-center gap-x-1">{options}</div>
          {actions}
          <Button look="primary" icon={ArrowUp} label="Send" busy={sending} refusal={refusal} onClick={onSend} />
        </div>
      </div>
    </div>
  );
}
