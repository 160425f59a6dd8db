import { eq } from "drizzle-orm";
import { SlipwayError } from "../../protocol/errors.ts";
import { WorkKind } from "../../protocol/fleet.ts";
import { limits } from "../../protocol/limits.ts";
import { BlobId } from "../../protocol/values.ts";
import type { RunnerIdentity } from "../auth/access.ts";
import { type Bindings, database } from "../bindings.ts";
import type { Handlers } from "../http/handlers.ts";
import { parse } from "../http/input.ts";
import { blobKey, poolObject, workObject } from "../objects/names.ts";
import { connect } from "../objects/peers.ts";
import { readBlob } from "../tasks/blobs.ts";
import { taskExists } from "../tasks/lookup.ts";
import { dismiss } from "../work/runner-link.ts";
import { enrol } from "./enrolment.ts";
import { runners } from "./tables.ts";

export const fleetHandlers = {
  "POST /runners": ({ env, body }) => enrol(env, body.token, body.name),

  async "GET /teams/:team/runners"({ env, params }) {
    const [rows, connected] = await Promise.all([
      database(env).select({ id: runners.id, name: runners.name }).from(runners).where(eq(runners.team, params.team)),
      poolObject(env, params.team).connectedRunners(),
    ]);
    return { runners: rows.map((row) => ({ ...row, connected: connected.includes(row.id) })) };
  },

  "GET /runner/socket": ({ env, caller: { team, runner } }) =>
    connect(poolObject(env, team), { role: "runner", runner }),

  async "GET /runner/work/:kind/:id/socket"({ env, params, query: { epoch }, caller: { team, runner } }) {
    const lease = { kind: parse(WorkKind, params.kind), id: params.id, epoch };
    if (await poolObject(env, team).holds(runner, lease))
      return connect(workObject(env, team, lease), { role: "runner", runner, epoch });
    // A refused upgrade looks like an outage, and the runner would go on dialling.
    const { 0: client, 1: server } = new WebSocketPair();
    server.accept();
    dismiss(server);
    return new Response(null, { status: 101, webSocket: client });
  },

  async "GET /runner/tasks/:task/blobs/:blob"({ env, params, query, caller }) {
    await requireLease(env, caller, params.task, query.epoch);
    return new Response((await readBlob(env, caller.team, params.task, params.blob)).body);
  },

  async "PUT /runner/tasks/:task/blobs/:blob"({ env, http, params, query, caller }) {
    const sha256 = parse(BlobId, params.blob);
    await requireLease(env, caller, params.task, query.epoch);
    if (!(Number(http.req.header("content-length")) <= limits.blobBytes)) {
      throw new SlipwayError(
        "too_large",
        `A blob needs a Content-Length of at most ${limits.blobBytes} bytes.`,
        "Send less.",
      );
    }
    const key = blobKey(caller.team, params.task, sha256);
    await env.BLOBS.put(key, http.req.raw.body, { sha256 });
    // The task may have been deleted while the bytes were on their way.
    if (!(await taskExists(env, caller.team, params.task))) {
      await env.BLOBS.delete(key);
      throw new SlipwayError("not_found", `There is no task ${params.task}.`, "Stop working on it.");
    }
    return {};
  },
} satisfies Partial<Handlers>;

async function requireLease(env: Bindings, { team, runner }: RunnerIdentity, id: string, epoch: number): Promise<void> {
  if (await poolObject(env, team).holds(runner, { kind: "task", id, epoch })) return;
  throw new SlipwayError("lease_lost", `This runner does not hold task ${id}.`, "Stop working on it.");
}
