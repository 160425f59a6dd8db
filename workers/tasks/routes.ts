import { and, eq } from "drizzle-orm";
import { z } from "zod";
import { ChangedFile, type Changes } from "../../protocol/changes.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Entry } from "../../protocol/journal.ts";
import { limits } from "../../protocol/limits.ts";
import { type Bindings, database } from "../bindings.ts";
import { buildOrder } from "../builds/store.ts";
import { publishedBuild } from "../environments/store.ts";
import type { Handlers } from "../http/handlers.ts";
import { digest, idFor } from "../ids.ts";
import { blobKey, taskObject, teamObject } from "../objects/names.ts";
import { unwrap } from "../objects/outcome.ts";
import { connect } from "../objects/peers.ts";
import type { Receipt, TaskObject } from "./object.ts";
import { tasks } from "./tables.ts";

type TaskRequest = { env: Bindings; params: { team: string; task: string } };

export const taskHandlers = {
  "GET /teams/:team/tasks": ({ env, params, query }) =>
    teamObject(env, params.team).listTasks(query.cursor, query.limit),

  async "POST /teams/:team/tasks"({ env, params: { team }, caller, body, idempotencyKey }) {
    const [build, id, receipt] = await Promise.all([
      publishedBuild(env, team, body.environment),
      idFor([team, caller.person.id], idempotencyKey),
      receiptOf(caller.person.id, idempotencyKey, body),
    ]);
    const seed = {
      id,
      environment: body.environment,
      build: buildOrder(build),
      buildNumber: build.number,
      runner: build.runner,
      requestedBranch: body.branch ?? null,
      prompt: body.prompt,
      author: caller.person,
    };
    return unwrap(await taskObject(env, team, id).create(seed, receipt));
  },

  "GET /teams/:team/tasks/:task": async (request) => (await findTask(request)).detail(),

  async "POST /teams/:team/tasks/:task/messages"(request) {
    const { caller, body, idempotencyKey } = request;
    const [task, receipt] = await Promise.all([findTask(request), receiptOf(caller.person.id, idempotencyKey, body)]);
    const { turn } = unwrap(
      await task.command({ type: "message", prompt: body.prompt, author: caller.person }, receipt),
    );
    return { turn: turn.number };
  },

  async "POST /teams/:team/tasks/:task/stop"(request) {
    const task = await findTask(request);
    return unwrap(
      await task.command({ type: "stop" }, await receiptOf(request.caller.person.id, request.idempotencyKey, "stop")),
    );
  },

  "GET /teams/:team/tasks/:task/entries": async (request) => ({
    entries: JSON.parse(await (await findTask(request)).page(request.query.before)),
  }),

  async "GET /teams/:team/tasks/:task/entries/:position"(request) {
    const { position } = request.params;
    const entry: Entry | null = JSON.parse(await (await findTask(request)).entry(Number(position) || 0));
    if (!entry)
      throw new SlipwayError("not_found", `The task has no entry at position ${position}.`, "List its entries first.");
    return entry.whole ? (await readBlob(request, entry.whole.blob)).json() : { text: entry.text, body: entry.body };
  },

  "GET /teams/:team/tasks/:task/socket": async (request) => connect(await findTask(request), { role: "viewer" }),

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
    const range = file && { offset: file.offset, length: file.length };
    const patch = changes && (await readBlob(request, changes.patch, range));
    return new Response(patch?.body, { headers: { "content-type": "text/x-diff" } });
  },
} satisfies Partial<Handlers>;

/** Naming an object creates it, so D1 is asked first. */
async function findTask({ env, params }: TaskRequest): Promise<DurableObjectStub<TaskObject>> {
  const row = await database(env)
    .select({ id: tasks.id })
    .from(tasks)
    .where(and(eq(tasks.team, params.team), eq(tasks.id, params.task)))
    .get();
  if (!row)
    throw new SlipwayError("not_found", `This team has no task ${params.task}.`, "Look its id up in the task list.");
  return taskObject(env, params.team, row.id);
}

async function receiptOf(person: string, key: string | undefined, request: unknown): Promise<Receipt | undefined> {
  return key === undefined
    ? undefined
    : { key: `${person}:${key}`, fingerprint: await digest(JSON.stringify(request)) };
}

async function findChanges(request: TaskRequest, number: number | undefined): Promise<Changes | null> {
  const task = await findTask(request);
  if (number === undefined) return (await task.head()).changes;
  const turn = await task.turn(number);
  if (!turn) throw new SlipwayError("not_found", `The task has no turn ${number}.`, "Turns count from 1.");
  if (turn.status === "running")
    throw new SlipwayError("turn_running", `Turn ${number} is still running.`, "Its changes are known once it ends.");
  return turn.changes;
}

async function listFiles(request: TaskRequest, changes: Changes | null): Promise<ChangedFile[]> {
  if (!changes || changes.preview.length === changes.files) return changes?.preview ?? [];
  return z.array(ChangedFile).parse(await (await readBlob(request, changes.list)).json());
}

async function readBlob({ env, params }: TaskRequest, blob: string, range?: R2Range): Promise<R2ObjectBody> {
  const object = await env.BLOBS.get(blobKey(params.team, params.task, blob), { range });
  if (!object) throw new Error(`Blob ${blob} of task ${params.task} is missing from storage.`);
  return object;
}
