import { createStore, type Store } from "./store.ts";

export const PREFIX = "slipway:";

/** Values that this browser keeps across reloads and shares between its tabs: one store for each id. */
export function savedStores<Value extends object>(kind: string, empty: Value): (id: string) => Store<Value> {
  const stores = new Map<string, Store<Value>>();
  return (id) => {
    const store = stores.get(id) ?? openSaved(`${PREFIX}${kind}:${id}`, empty);
    stores.set(id, store);
    return store;
  };
}

function openSaved<Value extends object>(key: string, empty: Value): Store<Value> {
  const store = createStore(readSaved(key, empty));
  const emptyJson = JSON.stringify(empty);
  addEventListener("storage", (event) => {
    if (event.key === key) store.set(readSaved(key, empty));
  });
  return {
    ...store,
    set(value) {
      store.set(value);
      const json = JSON.stringify(value);
      writeSaved(key, json === emptyJson ? null : json);
    },
  };
}

export function readSaved<Value extends object>(key: string, empty: Value): Value {
  try {
    return { ...empty, ...JSON.parse(localStorage.getItem(key) ?? "{}") };
  } catch {
    return empty;
  }
}

/** Null removes the key. False if storage is full or forbidden; the value then lasts as long as the page. */
export function writeSaved(key: string, json: string | null): boolean {
  try {
    if (json === null) localStorage.removeItem(key);
    else localStorage.setItem(key, json);
    return true;
  } catch (error) {
    console.warn(`Could not save ${key}.`, error);
    return false;
  }
}

export type SavedList<Item> = {
  /** Oldest first. */
  store: Store<Item[]>;
  /** Reads storage itself, since a tab that was frozen has not heard what the others did. */
  read(): Item[];
  put(item: Item): void;
  remove(item: Item): void;
};

/** A list that several tabs change at once. Each item has a key of its own, so that no tab overwrites another's. */
export function savedList<Item extends { id: string; at: number }>(kind: string): SavedList<Item> {
  const prefix = `${PREFIX}${kind}:`;
  const unsaved = new Map<string, Item>();

  function readAll(): Item[] {
    const saved = readItems<Item>(prefix).filter(({ id }) => !unsaved.has(id));
    return [...saved, ...unsaved.values()].sort((one, other) => one.at - other.at || one.id.localeCompare(other.id));
  }

  const store = createStore(readAll());
  addEventListener("storage", ({ key }) => {
    if (key === null || key.startsWith(prefix)) store.set(readAll());
  });
  return {
    store,
    read: readAll,
    put(item) {
      if (writeSaved(prefix + item.id, JSON.stringify(item))) unsaved.delete(item.id);
      else unsaved.set(item.id, item);
      store.set(readAll());
    },
    remove({ id }) {
      unsaved.delete(id);
      writeSaved(prefix + id, null);
      store.set(readAll());
    },
  };
}

function readItems<Item>(prefix: string): Item[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
    return keys.flatMap((key) => JSON.parse(localStorage.getItem(key) ?? "[]"));
  } catch {
    return [];
  }
}
