import { createContext, use, useState } from "react";

/** What a person has opened in one row of a virtual list. It outlives the row's elements. */
export const Kept = createContext<Map<string, boolean> | undefined>(undefined);

/** A flag like `useState`'s, which the enclosing row keeps under `name`. */
export function useKept(name: string, initial = false): [boolean, (value: boolean) => void] {
  const kept = use(Kept);
  const [value, setValue] = useState(kept?.get(name) ?? initial);
  function keep(next: boolean): void {
    kept?.set(name, next);
    setValue(next);
  }
  return [value, keep];
}
