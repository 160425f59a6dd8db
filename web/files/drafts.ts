import { randomKey } from "../sync/client.ts";
import { PREFIX, readSaved, writeSaved } from "../sync/saved.ts";
import { createStore, type Store } from "../sync/store.ts";
import { type Splice, spliceBetween, withSplice } from "./splice.ts";

// A draft is stored at every key, and storing megabytes takes longer than a key may. So it is stored in two parts:
// the whole draft now and then, and at each key only what has changed since.

/** Past this many characters, the whole draft is stored anew. */
const LONGEST_SPLICE = 20_000;

/** The editor's `text`, and the exact text and version that it began from. A file that is yet to be made has no version. */
export type Draft = { text: string; base: string; version: string | undefined };

/** The two parts belong together only if they have the same stamp. */
type Whole = { draft?: Draft; stamp?: string };
type Since = { splice?: Splice; stamp?: string };

const stores = new Map<string, Store<Draft | undefined>>();
const unstored = new Set<string>();

// Storage can be full. A draft that did not fit is in this page alone, so the browser asks before leaving it.
addEventListener("beforeunload", (event) => {
  if (unstored.size > 0) event.preventDefault();
});

function openDraft(id: string): Store<Draft | undefined> {
  const wholeKey = `${PREFIX}file-draft:${id}`;
  const sinceKey = `${PREFIX}file-typed:${id}`;
  let whole = readSaved<Whole>(wholeKey, {});

  function read(): Draft | undefined {
    const { draft } = whole;
    const { splice, stamp } = readSaved<Since>(sinceKey, {});
    return draft && splice && stamp === whole.stamp ? { ...draft, text: withSplice(draft.text, splice) } : draft;
  }

  function writeSince({ text, base, version }: Draft): boolean {
    const { draft, stamp } = whole;
    if (!draft || !stamp || draft.version !== version || draft.base !== base) return false;
    // Another tab may have replaced the whole, unheard by this one.
    if (readSaved<Since>(sinceKey, {}).stamp !== stamp) return false;
    const splice = spliceBetween(draft.text, text);
    return splice.middle.length <= LONGEST_SPLICE && writeSaved(sinceKey, JSON.stringify({ splice, stamp }));
  }

  function writeWhole(draft: Draft | undefined): boolean {
    const stamp = randomKey();
    if (!writeSaved(wholeKey, draft ? JSON.stringify({ draft, stamp }) : null)) return !draft;
    whole = { draft, stamp };
    writeSaved(sinceKey, draft ? JSON.stringify({ stamp }) : null);
    return true;
  }

  const store = createStore(read());
  addEventListener("storage", ({ key }) => {
    if (key === wholeKey) whole = readSaved<Whole>(wholeKey, {});
    if (key !== wholeKey && key !== sinceKey) return;
    unstored.delete(id);
    store.set(read());
  });
  return {
    ...store,
    set(draft) {
      if ((draft && writeSince(draft)) || writeWhole(draft)) unstored.delete(id);
      else unstored.add(id);
      store.set(draft);
    },
  };
}

/** A file's unsaved edits, which this browser keeps across reloads and shares between its tabs. */
export function draftOf(task: string, path: string): Store<Draft | undefined> {
  const id = `${task}:${path}`;
  const store = stores.get(id) ?? openDraft(id);
  stores.set(id, store);
  return store;
}
