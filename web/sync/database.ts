export function settled<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Runs `work` in one transaction, which no other tab can come between. Gives nothing if storage is full or forbidden. */
type Transact = <Result>(work: (store: IDBObjectStore) => Promise<Result>) => Promise<Result | undefined>;

/** An IndexedDB database with one store. It opens on first use. */
export function database(name: string, store: string): Transact {
  let opened: Promise<IDBDatabase> | undefined;

  function open(): Promise<IDBDatabase> {
    const request = indexedDB.open(`slipway-${name}`);
    request.onupgradeneeded = () => request.result.createObjectStore(store);
    return settled(request);
  }

  return async (work) => {
    try {
      opened ??= open();
      return await work((await opened).transaction(store, "readwrite").objectStore(store));
    } catch {
      return undefined;
    }
  };
}
