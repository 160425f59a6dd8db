import { AtSign, DollarSign, Slash, X } from "lucide-react";
import { type ReactNode, useLayoutEffect } from "react";
import { t } from "../../language/text.ts";
import { Button } from "../../ui/button.tsx";
import { Spinner } from "../../ui/status.tsx";
import type { MenuKind, Trigger } from "../triggers.ts";
import { settingChoices } from "./choices.ts";
import { commandOffer } from "./commands.ts";
import { useFilesAndPeople } from "./people.ts";
import type { Offer, Outcome, Subject, Suggestion } from "./suggestion.ts";
import { useSkills } from "./workspace.tsx";

/** `option` is the element id of the active one. */
export type Standing = "loading" | "empty" | { option: string };

export type SuggestionsProps = {
  id: string;
  trigger: Trigger;
  subject: Subject;
  /** How far the arrow keys have moved from the first suggestion. */
  steps: number;
  /** Enter or Tab has been pressed, perhaps before the suggestions came. */
  confirmed: boolean;
  isAbove: boolean;
  onStanding(standing: Standing): void;
  /** Without an outcome, the active suggestion cannot be chosen. */
  onChoose(outcome: Outcome | undefined): void;
  onClose(): void;
};

const MENUS: Record<MenuKind, { label: string; useOffer(query: string, subject: Subject): Offer }> = {
  files: { label: t("Files"), useOffer: useFilesAndPeople },
  skills: { label: t("Skills"), useOffer: useSkills },
  commands: { label: t("Commands"), useOffer: commandOffer },
  model: { label: t("Model"), useOffer: (query, { control }) => settingChoices("model", query, control) },
  effort: { label: t("Reasoning effort"), useOffer: (query, { control }) => settingChoices("effort", query, control) },
  permissions: {
    label: t("Permissions"),
    useOffer: (query, { control }) => settingChoices("permissions", query, control),
  },
};

const SWITCHES = [
  { kind: "files", icon: AtSign },
  { kind: "skills", icon: DollarSign },
  { kind: "commands", icon: Slash },
] as const;

function reveal(option: HTMLElement | null): void {
  option?.scrollIntoView({ block: "nearest" });
}

/** Above a long draft and a phone's keyboard there is little room. */
function fitRoom(menu: HTMLElement | null): void {
  const top = menu?.closest("main")?.getBoundingClientRect().top ?? 0;
  menu?.style.setProperty("--room", `${menu.getBoundingClientRect().bottom - top}px`);
}

type OptionProps = { id: string; suggestion: Suggestion; active: boolean; stale: boolean; onChoose(): void };

function Option({
  id,
  suggestion: { icon: Icon, label, detail, refusal },
  active,
  stale,
  onChoose,
}: OptionProps): ReactNode {
  const disabled = stale || refusal !== undefined;
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the text field keeps the focus and takes the keys
    <div
      ref={active ? reveal : undefined}
      id={id}
      role="option"
      tabIndex={-1}
      aria-selected={active}
      aria-disabled={disabled || undefined}
      onClick={disabled ? undefined : onChoose}
      className="flex min-h-control cursor-pointer items-center gap-2 rounded-md px-2 hover:bg-hover aria-disabled:cursor-default aria-disabled:text-soft aria-selected:bg-selected"
    >
      <Icon className="size-3.5 text-soft" />
      <span className="max-w-3/4 shrink-0 truncate font-medium">{label}</span>{" "}
      <span className={`min-w-0 flex-1 truncate text-soft ${refusal ? "max-md:hidden" : ""}`}>{detail}</span>{" "}
      {refusal && <span className="ml-auto text-right text-xs">{refusal}</span>}
    </div>
  );
}

/** The menu of `@`, `$` or `/`. Give it the trigger's kind as its `key`: each kind has hooks of its own. */
export default function Suggestions(props: SuggestionsProps): ReactNode {
  const { id, trigger, subject, steps, confirmed, isAbove, onStanding, onChoose, onClose } = props;
  const { label, useOffer } = MENUS[trigger.kind];
  const { suggestions, stale = false, note } = useOffer(trigger.query, subject);
  const { length } = suggestions;
  const index = stale || length === 0 ? undefined : ((steps % length) + length) % length;
  const active = index === undefined ? undefined : suggestions[index];

  // biome-ignore lint/correctness/useExhaustiveDependencies: each query starts out as "loading", and has to be told
  useLayoutEffect(() => {
    onStanding(stale ? "loading" : index === undefined ? "empty" : { option: `${id}-${index}` });
  }, [onStanding, stale, index, id, trigger]);
  useLayoutEffect(() => {
    if (confirmed && active) onChoose(active.refusal ? undefined : active.outcome);
  });

  if (length === 0 && !note) return null;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: only keeps the focus, and a phone's keyboard, in the text field
    <div
      ref={isAbove ? fitRoom : undefined}
      onMouseDown={(event) => event.preventDefault()}
      className={`absolute inset-x-0 z-10 flex max-h-[min(21rem,var(--viewport-height,100dvh)*0.48,var(--room,100dvh))] flex-col overflow-hidden rounded-xl border border-edge bg-raised shadow-float ${isAbove ? "bottom-full mb-1.5" : "top-full mx-2"}`}
    >
      {length > 0 && (
        <div
          id={id}
          role="listbox"
          tabIndex={0}
          aria-label={label}
          aria-busy={stale}
          className="min-h-0 scroll-py-1 overflow-y-auto p-1"
        >
          {suggestions.map((suggestion, place) => (
            <Option
              key={suggestion.id}
              id={`${id}-${place}`}
              suggestion={suggestion}
              active={place === index}
              stale={stale}
              onChoose={() => onChoose(suggestion.outcome)}
            />
          ))}
        </div>
      )}
      <p role="status" className={length > 0 ? "sr-only" : "flex min-h-9.5 items-center gap-2 px-3 py-2 text-soft"}>
        {length === 0 && stale && <Spinner className="size-3.5" />}
        {stale ? t("Searching") : length > 0 ? t("{count} suggestion|{count} suggestions", { count: length }) : note}
      </p>
      <div className="flex shrink-0 items-center border-t bg-sunken px-1 text-xs md:gap-0.5 md:py-0.5">
        {SWITCHES.map(({ kind, icon }) => (
          <Button
            key={kind}
            look="quiet"
            icon={icon}
            tabIndex={-1}
            aria-pressed={kind === trigger.kind}
            className="*:size-3 aria-pressed:text-accent! touch:px-2.5!"
            onClick={() => kind !== trigger.kind && onChoose({ type: "open", kind })}
          >
            {MENUS[kind].label}
          </Button>
        ))}
        <Button
          look="quiet"
          icon={X}
          tabIndex={-1}
          label={t("Close the suggestions")}
          className="ml-auto *:size-3.5"
          onClick={onClose}
        />
      </div>
    </div>
  );
}
