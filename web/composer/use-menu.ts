import { type ComponentType, type KeyboardEvent, useCallback, useRef, useState } from "react";
import { createStore, useStore } from "../sync/store.ts";
import { isPlainKey } from "../ui/keys.ts";
import type { Standing, SuggestionsProps } from "./suggestions/suggestions.tsx";
import { type Trigger, triggerAt } from "./triggers.ts";

/** `missing` when the code could not be fetched: typing and sending go on without menus. */
const code = createStore<ComponentType<SuggestionsProps> | "unasked" | "loading" | "missing">("unasked");

function loadMenus(): void {
  if (code.get() !== "unasked") return;
  code.set("loading");
  import("./suggestions/suggestions.tsx").then(
    (module) => code.set(module.default),
    () => {
      code.set("missing");
      addEventListener("online", () => code.set("unasked"), { once: true });
    },
  );
}

/** The keys are recorded here, so none is lost while the menu's code or its suggestions are on their way. */
type Open = {
  trigger: Trigger;
  standing: Standing;
  steps: number;
  /** What the Enter or Tab that was pressed does if there turns out to be nothing to choose. */
  confirmed?: (() => void) | undefined;
};

export type Menu = {
  View: ComponentType<SuggestionsProps> | undefined;
  open: Open | undefined;
  /** Opens, filters or closes the menu to suit the text before the caret. */
  follow(field: HTMLTextAreaElement): void;
  show(trigger: Trigger | undefined): void;
  /** Closes it until another word is begun. */
  dismiss(): void;
  /** Whether the menu took the key. */
  takeKey(event: KeyboardEvent, otherwise: () => void): boolean;
  setStanding(standing: Standing): void;
  unconfirm(): void;
};

export function useMenu(): Menu {
  const loaded = useStore(code);
  const [state, setState] = useState<Open>();
  const dismissedAt = useRef<number>(undefined);
  const open = state && loaded === "missing" ? { ...state, standing: "empty" as const } : state;
  const change = (fields: Partial<Open>): void => setState((held) => held && { ...held, ...fields });
  const setStanding = useCallback((standing: Standing) => setState((held) => held && { ...held, standing }), []);

  function show(trigger: Trigger | undefined): void {
    if (trigger) loadMenus();
    setState(trigger && { trigger, standing: "loading", steps: 0 });
  }

  function follow({ value, selectionStart, selectionEnd }: HTMLTextAreaElement): void {
    const trigger = selectionStart === selectionEnd ? triggerAt(value, selectionEnd, open?.trigger) : undefined;
    if (trigger?.start !== dismissedAt.current || trigger?.summoned) dismissedAt.current = undefined;
    if (!trigger || dismissedAt.current !== undefined) show(undefined);
    else if (JSON.stringify(trigger) !== JSON.stringify(open?.trigger)) show(trigger);
  }

  function dismiss(): void {
    dismissedAt.current = open?.trigger.summoned ? undefined : open?.trigger.start;
    setState(undefined);
  }

  function takeKey(event: KeyboardEvent, otherwise: () => void): boolean {
    if (!open || event.ctrlKey || event.metaKey) return false;
    if (isPlainKey(event, "Escape")) dismiss();
    else if (open.standing === "empty") return false;
    else if (isPlainKey(event, "ArrowDown")) change({ steps: open.steps + 1 });
    else if (isPlainKey(event, "ArrowUp")) change({ steps: open.steps - 1 });
    else if (isPlainKey(event, "Enter") || isPlainKey(event, "Tab")) change({ confirmed: otherwise });
    else return false;
    return true;
  }

  const View = typeof loaded === "string" ? undefined : loaded;
  return { View, open, follow, show, dismiss, takeKey, setStanding, unconfirm: () => change({ confirmed: undefined }) };
}
