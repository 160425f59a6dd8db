import type { LucideIcon } from "lucide-react";
import { useEffect, useRef } from "react";
import { t } from "../language/text.ts";
import { createStore } from "../sync/store.ts";

/** The headings that actions stand under, in order. */
export const GROUPS = [
  { id: undefined, name: t("Actions") },
  { id: "places", name: t("Go to") },
  { id: "panels", name: t("Panels") },
  { id: "view", name: t("Window") },
] as const;

/** Something that a person can do now. The palette lists it, and the shortcut sheet too if it has keys. */
export type Action = {
  id: string;
  title: string;
  icon?: LucideIcon;
  group?: (typeof GROUPS)[number]["id"];
  /**
   * Such as `Mod+Shift+F`, where Mod is ⌘ on a Mac and Ctrl elsewhere, or one key after another, as in `G I`.
   * Keys that would type something do not count in a text field.
   */
  keys?: string;
  otherKeys?: string | undefined;
  /** Left out of the palette, where it would make no sense. */
  keysOnly?: boolean;
  /** The keys count also inside `data-own-keys`, which marks a terminal or an editor. */
  everywhere?: boolean;
  /** Why it cannot be done now. */
  refusal?: string | undefined;
  run(): void;
};

const offers = createStore<(() => Action[])[]>([]);

export function keysOf({ keys, otherKeys }: Action): string[] {
  return [keys, otherKeys].filter((way) => way !== undefined);
}

export function currentActions(): Action[] {
  return offers
    .get()
    .toReversed()
    .flatMap((offer) => offer());
}

/** Offers actions while the component is mounted. They are read only when a key or the palette asks for them. */
export function useActions(actions: () => Action[]): void {
  const newest = useRef(actions);
  useEffect(() => {
    newest.current = actions;
  });
  useEffect(() => {
    const offer = (): Action[] => newest.current();
    offers.set([...offers.get(), offer]);
    return () => offers.set(offers.get().filter((other) => other !== offer));
  }, []);
}
