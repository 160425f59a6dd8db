import { createStore, type Store } from "./store.ts";

const PREFIX = "slipway:";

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
  const store = createStore(read(key, empty));
  addEventListener("storage", (event) => {
    if (event.key === key) store.set(read(key, empty));
  });
  return {
    ...store,
    set(value) {
      store.set(value);
      write(key, JSON.stringify(value), JSON.stringify(empty));
    },
  };
}

function read<Value extends object>(key: string, empty: Value): Value {
  try {
    return { ...empty, ...JSON.parse(localStorage.getItem(key) ?? "{}") };
  } catch {
    return empty;
  }
}

function write(key: string, json: string, emptyJson: string): void {
  try {
    if (json === emptyJson) localStorage.removeItem(key);
    else localStorage.setItem(key, json);
  } catch (error) {
    // Storage can be full or forbidden. The value then lasts as long as the page.
    console.warn(`Could not save ${key}.`, error);
  }
}
