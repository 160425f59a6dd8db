import type { z } from "zod";
import { problemOf, SlipwayError } from "../../protocol/errors.ts";
import { newId } from "../../protocol/ids.ts";
import { limits } from "../../protocol/limits.ts";
import { AppContents, type AppEffect, type AppQuestion, AppResult } from "../../protocol/mcp-apps.ts";
import { mcpAppRoutes } from "../../protocol/routes/mcp-apps.ts";
import { inertFile } from "../http/downloads.ts";
import { type Handlers, type RouteRequest, StoredJson } from "../http/handlers.ts";
import { idFor } from "../ids.ts";
import { readBlob } from "../tasks/blobs.ts";
import { type Keyed, type TaskAddress, taskAt } from "../tasks/lookup.ts";
import { appRestraintOf, findApp, refuseAppWrites } from "../tasks/machine/apps.ts";
import { askSandbox } from "../tasks/sandbox.ts";
import { submit } from "../tasks/submit.ts";

type AppAddress = TaskAddress & Keyed & { params: { app: string } };
type CallRequest = RouteRequest<"POST /teams/:team/tasks/:task/apps/:app/tool-calls">;

/** After any other failure the server may have got the call. */
const NEVER_CALLED = ["tool_unavailable", "runner_unavailable", "forbidden"];

async function stored(request: AppAddress, part: "blob" | "call"): Promise<ReadableStream> {
  const { env, params } = request;
  const app = findApp(await taskAt(request).read(), params.app);
  return (await readBlob(env, params.team, params.task, app[part])).body;
}

/** The server is the one that the runner named when it showed the app. A request cannot name another. */
async function askServer<Answer extends z.ZodType>(
  request: AppAddress,
  question: AppQuestion,
  answer: Answer,
): Promise<z.output<Answer>> {
  const state = await taskAt(request).read();
  const { server } = findApp(state, request.params.app);
  const restraint = appRestraintOf(state);
  const place = { server, directory: state.task.directory, isReadOnly: restraint !== undefined };
  return askSandbox(request, { ask: "app", ...place, ...question }, answer).catch((error: unknown) => {
    // Nobody should be asked to confirm what will then be refused.
    if (problemOf(error).code === "confirmation_needed") refuseAppWrites(restraint);
    throw error;
  });
}

async function callLogged(request: CallRequest): Promise<AppResult> {
  const { params, body, caller, idempotencyKey } = request;
  const id = await idFor([params.task, caller.person.id], idempotencyKey);
  const text = JSON.stringify(body.arguments);
  const call = { id, app: params.app, kind: "toolCall", subject: body.tool, text } as const;
  // Without a receipt, so that a repeat is refused rather than taken for the first.
  const log = (ending: Pick<AppEffect, "outcome" | "reason">): Promise<unknown> =>
    submit({ ...request, idempotencyKey: undefined }, { type: "appEffect", effect: { ...call, ...ending } });

  await log({ outcome: "started" });
  const result = await askServer(request, { want: "call", ...body }, AppResult).catch(async (error: unknown) => {
    const { code, message } = problemOf(error);
    await log({ outcome: NEVER_CALLED.includes(code) ? "failed" : "unknown", reason: message.slice(0, 2000) });
    throw error;
  });
  await log(result.isError ? { outcome: "failed", reason: "The tool reports an error." } : { outcome: "done" });
  return result;
}

export const mcpAppHandlers = {
  "GET /teams/:team/tasks/:task/apps/:app/page": async (request) =>
    inertFile("app.html", await stored(request, "blob")),
  "GET /teams/:team/tasks/:task/apps/:app/call": async (request) => new StoredJson(await stored(request, "call")),
  "GET /teams/:team/tasks/:task/apps/:app/resources": (request) =>
    askServer(
      request,
      { want: "resources" },
      mcpAppRoutes["GET /teams/:team/tasks/:task/apps/:app/resources"].response,
    ),
  "GET /teams/:team/tasks/:task/apps/:app/resource": (request) =>
    askServer(request, { want: "resource", ...request.query }, AppContents),

  "POST /teams/:team/tasks/:task/apps/:app/tool-calls"(request) {
    if (!request.body.confirmed) return askServer(request, { want: "call", ...request.body }, AppResult);
    const calling = callLogged(request);
    // The log gets the outcome also if the caller has gone.
    request.http.executionCtx.waitUntil(calling.catch(() => {}));
    return calling;
  },

  async "POST /teams/:team/tasks/:task/apps/:app/effects"(request) {
    const { params, body } = request;
    if (body.kind === "toolCall" && body.outcome !== "declined")
      throw new SlipwayError("invalid_request", "A tool call logs itself.", "Log only one that was declined.");
    if (body.kind === "context" && body.text.length > limits.appContextCharacters)
      throw new SlipwayError(
        "too_large",
        `An app's context can have ${limits.appContextCharacters} characters at most.`,
        "Send a summary.",
      );
    await submit(request, { type: "appEffect", effect: { ...body, id: newId(), app: params.app } }, [params.app, body]);
    return {};
  },
} satisfies Partial<Handlers>;
