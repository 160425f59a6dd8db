import type { Bindings } from "../bindings.ts";
import { blobKey } from "../objects/names.ts";

export async function readBlob(
  env: Bindings,
  team: string,
  task: string,
  blob: string,
  range?: R2Range,
): Promise<R2ObjectBody> {
  const object = await env.BLOBS.get(blobKey(team, task, blob), { range });
  if (!object) throw new Error(`Blob ${blob} of task ${task} is missing from storage.`);
  return object;
}

/** Gives what was copied, or nothing if there is no such object. */
export async function copyObject(env: Bindings, from: string, to: string): Promise<R2Object | null> {
  const object = await env.BLOBS.get(from);
  return (
    object &&
    env.BLOBS.put(to, object.body, { httpMetadata: object.httpMetadata, customMetadata: object.customMetadata })
  );
}

/** Deletes the objects under a prefix, or those of them whose remaining name is `isUnwanted`. */
export async function deleteUnder(env: Bindings, prefix: string, isUnwanted = (_name: string) => true): Promise<void> {
  let cursor: string | undefined;
  do {
    const page = await env.BLOBS.list({ prefix, cursor });
    const keys = page.objects.map(({ key }) => key).filter((key) => isUnwanted(key.slice(prefix.length)));
    if (keys.length > 0) await env.BLOBS.delete(keys);
    cursor = page.truncated ? page.cursor : undefined;
  } while (cursor);
}

export function deleteBlobs(env: Bindings, team: string, task: string): Promise<void> {
  return deleteUnder(env, blobKey(team, task, ""));
}
