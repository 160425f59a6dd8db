import { z } from "zod";
import { Directory, FileContent, FileMatches, type Lookup, SavedFile, Skills } from "../../protocol/files.ts";
import { randomHex } from "../../protocol/ids.ts";
import { limits } from "../../protocol/limits.ts";
import { authorise } from "../auth/access.ts";
import type { Bindings } from "../bindings.ts";
import { servedBuild } from "../environments/publish.ts";
import { publishedBuild } from "../environments/store.ts";
import { withOwnSkills } from "../extensions/outfit.ts";
import { shelvesIn } from "../extensions/places.ts";
import { readExtensions } from "../extensions/store.ts";
import { askRunner } from "../fleet/pools.ts";
import { inertFile } from "../http/downloads.ts";
import type { Handlers } from "../http/handlers.ts";
import { type SizedBody, sizedBody } from "../http/input.ts";
import { readImageSettings } from "../image-generation/settings.ts";
import { uploadKey } from "../objects/names.ts";
import { unwrap } from "../objects/outcome.ts";
import { taskAt } from "../tasks/lookup.ts";
import { askSandbox, connectToSandbox, workingDirectoryOf } from "../tasks/sandbox.ts";

const Done = z.object({});

async function lookUp(env: Bindings, params: { team: string; environment: string }, lookup: Lookup): Promise<unknown> {
  const served = await servedBuild(env, await publishedBuild(env, params.team, params.environment));
  return askRunner(env, params.team, { ask: "lookUp", served, lookup });
}

/** Calls `use` when the last byte has come. A large body waits in R2, so that a slow sender holds up no other edit. */
async function onceArrived<Result>(
  env: Bindings,
  team: string,
  { stream, hasArrived }: SizedBody,
  use: (content: ReadableStream) => Promise<Result>,
): Promise<Result> {
  if (hasArrived) return use(stream);
  const key = uploadKey(team, randomHex(64));
  await env.BLOBS.put(key, stream);
  try {
    const stored = await env.BLOBS.get(key);
    if (!stored) throw new Error("An upload is missing from storage.");
    return await use(stored.body);
  } finally {
    await env.BLOBS.delete(key);
  }
}

export const fileHandlers = {
  "GET /teams/:team/environments/:environment/files/search": async ({ env, params, query }) =>
    FileMatches.parse(await lookUp(env, params, { ask: "searchFiles", ...query })),
  async "GET /teams/:team/environments/:environment/skills"(request) {
    const { env, params } = request;
    const [own, images, found] = await Promise.all([
      readExtensions(env, await shelvesIn(request, params.environment)),
      readImageSettings(env, params.team),
      lookUp(env, params, { ask: "listSkills" }),
    ]);
    return withOwnSkills(Skills.parse(found), own, images.enabled);
  },

  "GET /teams/:team/tasks/:task/skills": async (request) =>
    askSandbox(request, { ask: "listSkills", directory: await workingDirectoryOf(request) }, Skills),
  "GET /teams/:team/tasks/:task/files": (request) =>
    askSandbox(request, { ask: "listDirectory", ...request.query }, Directory),
  "GET /teams/:team/tasks/:task/files/search": (request) =>
    askSandbox(request, { ask: "searchFiles", ...request.query }, FileMatches),
  "GET /teams/:team/tasks/:task/files/text": (request) =>
    askSandbox(request, { ask: "readFile", ...request.query }, FileContent),
  "POST /teams/:team/tasks/:task/files/directories": (request) =>
    askSandbox(request, { ask: "createDirectory", ...request.body }, Done),
  "POST /teams/:team/tasks/:task/files/copies": (request) =>
    askSandbox(request, { ask: "copyFile", ...request.body }, Done),
  "DELETE /teams/:team/tasks/:task/files": (request) =>
    askSandbox(request, { ask: "deleteFile", ...request.query }, Done),
  "GET /teams/:team/tasks/:task/files/socket": (request) => connectToSandbox(request, { ask: "watchFiles" }),

  async "GET /teams/:team/tasks/:task/files/content"(request) {
    const { path } = request.query;
    return inertFile(path, unwrap(await taskAt(request).stream({ ask: "download", path })));
  },

  async "PUT /teams/:team/tasks/:task/files/content"(request) {
    const { env, http, params, query } = request;
    const body = await sizedBody(http, limits.savedFileBytes, "The file");
    return onceArrived(env, params.team, body, async (content) => {
      // An upload can be held open for as long as one likes.
      await authorise(http, request.caller.permission, params);
      const save = { ask: "saveFile", path: query.path, version: query.version, bytes: body.bytes } as const;
      return askSandbox(request, save, SavedFile, content);
    });
  },
} satisfies Partial<Handlers>;
