import { type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { t } from "../language/text.ts";
import { matching } from "../palette/matching.ts";
import { Input } from "./field.tsx";
import { isComposing } from "./keys.ts";
import { Loading } from "./placeholder.tsx";

const SHOWN = 100;

/** An option is also found by its `alias`. */
export type Option = { id: string; label: string; detail?: string; alias?: string; choose(): void };

type PickerProps = { label: string; options: Option[]; isLoading: boolean; onBack(): void };

const reveal = (option: HTMLElement | null): void => option?.scrollIntoView({ block: "nearest" });

/** A list that typing narrows. The arrows and Enter choose, and Backspace in the empty field goes back. */
export function Picker({ label, options, isLoading, onBack }: PickerProps): ReactNode {
  const id = useId();
  const [text, setText] = useState("");
  const [pointed, setPointed] = useState(0);
  const shown = matching(options, text, (option) => `${option.label} ${option.alias ?? ""}`).slice(0, SHOWN);

  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event.nativeEvent)) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) setPointed((pointed + step + shown.length) % shown.length || 0);
    else if (event.key === "Enter") shown[pointed]?.choose();
    else if (event.key === "Backspace" && text === "" && !event.repeat) onBack();
    else return;
    event.preventDefault();
  }

  return (
    <div className="flex flex-col gap-1.5">
      <Input
        autoFocus
        role="combobox"
        aria-label={label}
        aria-autocomplete="list"
        aria-expanded={shown.length > 0}
        aria-controls={id}
        aria-activedescendant={shown[pointed] && `${id}-${pointed}`}
        placeholder={label}
        value={text}
        onChange={(event) => {
          setText(event.target.value);
          setPointed(0);
        }}
        onKeyDown={onKeyDown}
      />
      <div className="h-36 overflow-y-auto touch:h-46" tabIndex={-1}>
        <div id={id} role="listbox" aria-label={t("Results")} hidden={shown.length === 0}>
          {shown.map((option, index) => (
            // biome-ignore lint/a11y/useKeyWithClickEvents: the keys are the input's, which keeps the focus
            <div
              key={option.id}
              ref={index === pointed ? reveal : undefined}
              id={`${id}-${index}`}
              role="option"
              tabIndex={-1}
              aria-selected={index === pointed}
              onPointerMove={() => setPointed(index)}
              onClick={option.choose}
              className="flex min-h-8 cursor-pointer items-center gap-2 rounded-md px-2.5 aria-selected:bg-selected touch:min-h-control"
            >
              <span className="flex-1 truncate">{option.label}</span>
              <span className="font-mono text-xs text-soft">{option.detail}</span>
            </div>
          ))}
        </div>
        {shown.length === 0 &&
          (isLoading ? <Loading /> : <p className="p-4 text-center text-soft">{t("Nothing matches.")}</p>)}
      </div>
    </div>
  );
}
