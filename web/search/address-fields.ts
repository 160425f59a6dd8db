import { useSearchParams } from "wouter";
import { useSearch } from "wouter/use-browser-location";

type Fields<Name extends string> = Record<Name, string>;

/** A page's filters, kept in its address. An empty one is left out, and changing one adds no step for Back. */
export function useAddressFields<Name extends string>(
  empty: Fields<Name>,
): [Fields<Name>, (change: Partial<Fields<Name>>) => void] {
  const [, setSearch] = useSearchParams();
  // The router's own values are decoded twice, which would turn a search for `%20` into one for a space.
  const search = new URLSearchParams(useSearch());
  const fields = { ...empty };
  for (const name in fields) fields[name] = search.get(name) ?? "";

  function change(changed: Partial<Fields<Name>>): void {
    const next = new URLSearchParams(location.search);
    for (const name in changed) {
      const value = changed[name];
      if (value) next.set(name, value);
      else next.delete(name);
    }
    setSearch(next, { replace: true });
  }
  return [fields, change];
}
