import { z } from "zod";
import { ChangedFile, type Changes } from "../../protocol/changes.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Entry } from "../../protocol/journal.ts";
import { limits } from "../../protocol/limits.ts";
import { folderNames } from "../../protocol/repositories.ts";
import { publishedNumber } from "../environments/store.ts";
import type { Handlers } from "../http/handlers.ts";
import { teamObject } from "../objects/names.ts";
import { passOf } from "../objects/passes.ts";
import { connect } from "../objects/peers.ts";
import { readBlob } from "./blobs.ts";
import { findEndedTurn, type TaskAddress, taskAt } from "./lookup.ts";

/** None of these needs a runner, or wakes a task. */
export const taskReadHandlers = {
  "GET /teams/:team/tasks": ({ env, params, caller, query }) =>
    teamObject(env, params.team).listTasks(query, caller.sight),
  async "GET /teams/:team/tasks/:task"(request) {
    const { env, params, caller } = request;
    const [task, published] = await Promise.all([
      taskAt(request).detail(),
      publishedNumber(env, params.team, caller.task?.environment ?? ""),
    ]);
    return { ...task, newerBuild: published !== undefined && published > task.build ? published : null };
  },
  "GET /teams/:team/tasks/:task/network": async (request) => ({ hosts: await taskAt(request).traffic() }),
  "GET /teams/:team/tasks/:task/models": async (request) => ({
    models: (await taskAt(request).read()).models,
  }),
  "GET /teams/:team/tasks/:task/requests": async (request) => ({
    requests: await taskAt(request).requests(),
  }),
  "GET /teams/:team/tasks/:task/socket": (request) =>
    connect(taskAt(request), { role: "viewer", pass: passOf(request.caller) }),

  "GET /teams/:team/tasks/:task/entries": async (request) => ({
    entries: JSON.parse(await taskAt(request).page(request.query.before)),
  }),

  async "GET /teams/:team/tasks/:task/entries/:position"(request) {
    const { position } = request.params;
    const entry: Entry | null = JSON.parse(await taskAt(request).entry(Number(position) || 0));
    if (!entry)
      throw new SlipwayError("not_found", `The task has no entry at position ${position}.`, "List its entries first.");
    return entry.whole ? (await read(request, entry.whole.blob)).json() : { text: entry.text, body: entry.body };
  },

  "GET /teams/:team/tasks/:task/changes": async (request) => ({
    files: await listFiles(request, await findChanges(request, request.query.turn)),
  }),

  async "GET /teams/:team/tasks/:task/diff"(request) {
    const { turn, path, repository } = request.query;
    const changes = await findChanges(request, turn);
    const file =
      path === undefined ? undefined : (await listFiles(request, changes)).find((file) => file.path === path);
    if (path !== undefined && !file)
      throw new SlipwayError("not_found", `${path} is not among these changes.`, "List the changed files first.");
    if (changes?.patch === null) {
      throw new SlipwayError(
        "too_large",
        `The patch is larger than ${limits.blobBytes} bytes.`,
        "Ask the agent to remove or ignore the large files.",
      );
    }
    const range = file ? { offset: file.offset, length: file.length } : await partOf(request, changes, repository);
    const patch = changes && range?.length !== 0 ? await read(request, changes.patch, range) : undefined;
    return new Response(patch?.body, { headers: { "content-type": "text/x-diff" } });
  },
} satisfies Partial<Handlers>;

async function findChanges(request: TaskAddress, turn: number | undefined): Promise<Changes | null> {
  const task = taskAt(request);
  return turn === undefined ? (await task.read()).task.changes : (await findEndedTurn(task, turn)).changes;
}

/** Where one repository's part of a patch lies. Nothing if that is all of it. */
async function partOf(
  request: TaskAddress,
  changes: Changes | null,
  repository: string | undefined,
): Promise<{ offset: number; length: number } | undefined> {
  const names = repository === undefined ? [] : folderNames((await taskAt(request).read()).build.spec);
  const index = repository === undefined ? 0 : names.indexOf(repository);
  if (index < 0)
    throw new SlipwayError(
      "not_found",
      `The task has no repository named "${repository}".`,
      `It has ${names.join(", ")}.`,
    );
  const parts = changes?.parts?.map(({ bytes }) => bytes);
  return parts && { offset: parts.slice(0, index).reduce((sum, bytes) => sum + bytes, 0), length: parts[index] ?? 0 };
}

export async function listFiles(request: TaskAddress, changes: Changes | null): Promise<ChangedFile[]> {
  if (!changes || changes.preview.length === changes.files) return changes?.preview ?? [];
  return z.array(ChangedFile).parse(await (await read(request, changes.list)).json());
}

function read({ env, params }: TaskAddress, blob: string, range?: R2Range): Promise<R2ObjectBody> {
  return readBlob(env, params.team, params.task, blob, range);
}
