import { useEffect, useMemo, useSyncExternalStore } from "react";
import { type Follower, followJournal } from "../../protocol/follow.ts";
import type { Entry } from "../../protocol/journal.ts";
import { createPacer } from "./pacer.ts";
import { watchSocket } from "./sockets.ts";
import { createStore, type Store } from "./store.ts";

/** A journal outside React's state. Its parts are stores of their own, so streaming text wakes only who shows it. */
export type Journal<Head> = {
  head: Store<Head | undefined>;
  entries: Store<readonly Entry[]>;
  /** The socket was refused or lost. It keeps trying. */
  dropped: Store<boolean>;
  loadOlder(): void;
  loadBackTo(position: number): void;
  /** The returned function disconnects. */
  connect(): () => void;
};

function createJournal<Head>(url: string): Journal<Head> {
  let follower: Follower | undefined;
  const journal: Journal<Head> = {
    head: createStore<Head | undefined>(undefined),
    entries: createStore<readonly Entry[]>([]),
    dropped: createStore(false),
    loadOlder: () => follower?.loadOlder(),
    loadBackTo: (position) => follower?.loadBackTo(position),
    connect() {
      const pacer = createPacer();
      follower = followJournal<Head>({
        url,
        onChange({ head, entries }) {
          const isUrgent = head !== journal.head.get() || entries[0]?.position !== journal.entries.get()[0]?.position;
          pacer.show(isUrgent, () => {
            journal.entries.set(entries);
            if (head !== journal.head.get()) journal.head.set(head);
          });
        },
        onStatus: (connected) => journal.dropped.set(!connected),
      });
      const close = watchSocket(follower);
      return () => {
        close();
        pacer.stop();
      };
    },
  };
  return journal;
}

/** Follows a journal while the component is mounted. This never renders it again: read the parts with `useStore`. */
export function useJournal<Head>(url: string): Journal<Head> {
  const journal = useMemo(() => createJournal<Head>(url), [url]);
  useEffect(() => journal.connect(), [journal]);
  return journal;
}

/** Something about the loaded entries. It renders again only when that changes, so pick a plain value or one entry. */
export function useEntries<Picked>(
  { entries }: Pick<Journal<unknown>, "entries">,
  pick: (entries: readonly Entry[]) => Picked,
): Picked {
  return useSyncExternalStore(entries.subscribe, () => pick(entries.get()));
}
