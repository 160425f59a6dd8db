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

export async function deleteBlobs(env: Bindings, team: string, task: string): Promise<void> {
  for (;;) {
    const { objects, truncated } = await env.BLOBS.list({ prefix: blobKey(team, task, "") });
    if (objects.length > 0) await env.BLOBS.delete(objects.map(({ key }) => key));
    if (!truncated) return;
  }
}
