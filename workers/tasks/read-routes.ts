import { z } from "zod";
import { ChangedFile, type Changes } from "../../protocol/changes.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Entry } from "../../protocol/journal.ts";
import { limits } from "../../protocol/limits.ts";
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
  "GET /teams/:team/tasks/:task": async (request) => taskAt(request).detail(),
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
    const { turn, path } = request.query;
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
    const patch = changes && (await read(request, changes.patch, file && { offset: file.offset, length: file.length }));
    return new Response(patch?.body, { headers: { "content-type": "text/x-diff" } });
  },
} satisfies Partial<Handlers>;

async function findChanges(request: TaskAddress, turn: number | undefined): Promise<Changes | null> {
  const task = taskAt(request);
  return turn === undefined ? (await task.read()).task.changes : (await findEndedTurn(task, turn)).changes;
}

export async function listFiles(request: TaskAddress, changes: Changes | null): Promise<ChangedFile[]> {
  if (!changes || changes.preview.length === changes.files) return changes?.preview ?? [];
  return z.array(ChangedFile).parse(await (await read(request, changes.list)).json());
}

function read({ env, params }: TaskAddress, blob: string, range?: R2Range): Promise<R2ObjectBody> {
  return readBlob(env, params.team, params.task, blob, range);
}
