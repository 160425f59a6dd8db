const STORE = "files";

function settled<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

let database: Promise<IDBDatabase> | undefined;

function open(): Promise<IDBDatabase> {
  const request = indexedDB.open("slipway-uploads");
  request.onupgradeneeded = () => request.result.createObjectStore(STORE);
  return settled(request);
}

/** Storage can be full or forbidden. A file then lasts as long as the page, and its loss is reported after it. */
async function attempt(ask: (files: IDBObjectStore) => IDBRequest): Promise<unknown> {
  try {
    database ??= open();
    return await settled(ask((await database).transaction(STORE, "readwrite").objectStore(STORE)));
  } catch {
    return undefined;
  }
}

/** Keeps a file on the device until it is uploaded, so that a reload does not lose it. */
export function keepFile(id: string, file: File): void {
  void attempt((files) => files.put(file, id));
}

export async function keptFile(id: string): Promise<File | undefined> {
  const file = await attempt((files) => files.get(id));
  return file instanceof File ? file : undefined;
}

export function forgetFile(id: string): void {
  void attempt((files) => files.delete(id));
}
