import type { LucideIcon } from "lucide-react";
import { useEffect, useRef } from "react";
import { createStore } from "../sync/store.ts";

/** Something that a person can do now. The palette lists it, and the shortcut sheet too if it has keys. */
export type Action = {
  id: string;
  title: string;
  icon?: LucideIcon;
  /** The heading that it stands under, if not "Actions". */
  group?: "places" | "panels" | "view" | undefined;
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
