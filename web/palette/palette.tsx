import { FileSearch, Search, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useState } from "react";
import { flushSync } from "react-dom";
import { t } from "../language/text.ts";
import { useStore } from "../sync/store.ts";
import { Button } from "../ui/button.tsx";
import { VERBATIM } from "../ui/field.tsx";
import { IS_APPLE, Keycaps } from "../ui/keycaps.tsx";
import { isComposing } from "../ui/keys.ts";
import { ErrorNote } from "../ui/problem.tsx";
import { Spinner } from "../ui/status.tsx";
import { type Choice, useChoices } from "./choices.tsx";
import { isChord, KEYS } from "./keys.ts";
import { overlay, paletteTask, typed } from "./overlay.ts";

const MODES = {
  commands: { icon: Search, label: t("Type a command or search") },
  files: { icon: FileSearch, label: t("Find a file by its name") },
};

const HINTS = [
  { keys: "ArrowUp+ArrowDown", name: t("Move @palette") },
  { keys: "Enter", name: t("Choose @palette") },
  { keys: "Escape", name: t("Close") },
];

const close = (): void => overlay.set(undefined);

const reveal = (option: HTMLElement | null): void => option?.scrollIntoView({ block: "nearest" });

function takeFocus(input: HTMLInputElement | null): void {
  input?.focus();
  input?.setSelectionRange(input.value.length, input.value.length);
}

function choose({ refusal, stays, run }: Choice): void {
  if (refusal !== undefined) return;
  // The focus is back where it was before the choice moves it on.
  if (!stays) flushSync(close);
  run();
}

export default function Palette({ mode }: { mode: keyof typeof MODES }): ReactNode {
  const id = useId();
  const { text, entered } = useStore(typed);
  const [pointed, setPointed] = useState<string>();

  const { groups, searching, error } = useChoices(mode, text);
  const choices = groups.flatMap((group) => group.choices);
  const active = choices.find((choice) => choice.id === pointed) ?? choices[0];
  const idOf = (choice: Choice): string => `${id}-${choices.indexOf(choice)}`;
  const { icon: Icon, label } = MODES[mode];

  // An Enter that came before the answer means the answer's best.
  useEffect(() => {
    if (!entered || searching) return;
    typed.set({ ...typed.get(), entered: false });
    if (active) queueMicrotask(() => choose(active));
  }, [entered, searching, active]);

  function onKeyDown(event: KeyboardEvent): void {
    const press = event.nativeEvent;
    if (isComposing(press)) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[press.key];
    const isSettled = active && (!active.provisional || active.id === pointed);
    if (step) setPointed(choices.at(((active ? choices.indexOf(active) : 0) + step) % choices.length)?.id);
    else if (press.key === "Enter" && isSettled) choose(active);
    else if (press.key === "Enter") typed.set({ text, entered: true });
    else if (isChord(KEYS.palette, press, IS_APPLE)) overlay.set(mode === "files" ? "commands" : undefined);
    else if (isChord(KEYS.files, press, IS_APPLE) && paletteTask.get()) overlay.set("files");
    else return;
    event.preventDefault();
  }

  const nothing = text.trim() === "" ? t("Type any part of a file's path.") : t("No file matches.");
  return (
    <>
      <div className="flex h-12 shrink-0 items-center gap-2.5 border-b pr-1 pl-4">
        {searching ? <Spinner className="text-soft" /> : <Icon className="text-soft" />}
        <input
          {...VERBATIM}
          ref={takeFocus}
          role="combobox"
          aria-label={label}
          aria-autocomplete="list"
          aria-expanded={choices.length > 0}
          aria-controls={id}
          aria-activedescendant={active && idOf(active)}
          enterKeyHint="go"
          placeholder={label}
          value={text}
          onChange={(event) => {
            typed.set({ text: event.target.value, entered: false });
            setPointed(undefined);
          }}
          onKeyDown={onKeyDown}
          className="typable h-full min-w-0 flex-1 text-base outline-none"
        />
        <Button look="quiet" icon={X} label={t("Close")} className="pointer-fine:hidden" onClick={close} />
      </div>
      <div
        id={id}
        role="listbox"
        aria-label={t("Results")}
        tabIndex={-1}
        hidden={choices.length === 0}
        onMouseDown={(event) => event.preventDefault()}
        className="max-h-104 min-h-0 scroll-py-9 overflow-y-auto px-1.5 pb-1.5"
      >
        {groups
          .filter((group) => group.choices.length > 0)
          .map(({ name, choices: own }) => (
            // biome-ignore lint/a11y/useSemanticElements: a listbox takes no fieldset
            <div key={name} role="group" aria-label={name}>
              <div aria-hidden className="px-2.5 pt-2.5 pb-1 text-xs font-medium text-soft">
                {name}
              </div>
              {own.map((choice) => (
                // biome-ignore lint/a11y/useKeyWithClickEvents: the keys are the input's, which keeps the focus
                <div
                  key={choice.id}
                  ref={choice === active ? reveal : undefined}
                  id={idOf(choice)}
                  role="option"
                  tabIndex={-1}
                  aria-selected={choice === active}
                  aria-disabled={choice.refusal !== undefined}
                  onPointerMove={() => setPointed(choice.id)}
                  onClick={() => choose(choice)}
                  className="flex min-h-9 cursor-pointer items-center gap-2.5 rounded-md px-2.5 py-1.5 aria-disabled:cursor-default aria-disabled:text-soft aria-selected:bg-selected touch:min-h-control"
                >
                  {choice.view}
                </div>
              ))}
            </div>
          ))}
      </div>
      <div role="status" className={choices.length === 0 && !error ? "px-4 py-8 text-center text-soft" : "sr-only"}>
        {searching && t("Searching…")}
        {!searching && !error && (active ? t("{count} result|{count} results", { count: choices.length }) : nothing)}
      </div>
      <div className="p-2 empty:hidden">
        <ErrorNote error={error} />
      </div>
      <div aria-hidden className="flex shrink-0 gap-4 border-t bg-sunken px-4 py-2 text-xs text-soft touch:hidden">
        {HINTS.map(({ keys, name }) => (
          <span key={keys} className="flex items-center gap-1.5">
            <Keycaps keys={keys} />
            {name}
          </span>
        ))}
      </div>
    </>
  );
}
