import { Hono } from "hono";
import { type RouteName, routes } from "../../protocol/api.ts";
import { errorStatus, SlipwayError } from "../../protocol/errors.ts";
import type { RouteSpec } from "../../protocol/routes/spec.ts";
import { accountHandlers } from "../account/routes.ts";
import { auditHandlers } from "../audit/routes.ts";
import { authorise } from "../auth/access.ts";
import { limitRate } from "../auth/rates.ts";
import { hookHandlers } from "../automations/hook.ts";
import { automationHandlers } from "../automations/routes.ts";
import type { Http, HttpEnvironment } from "../bindings.ts";
import { buildHandlers } from "../builds/routes.ts";
import { caseHandlers } from "../cases/routes.ts";
import { changeHandlers } from "../changes/routes.ts";
import { chatHandlers } from "../chats/routes.ts";
import { configurationHandlers } from "../configuration/routes.ts";
import { coordinatorHandlers } from "../coordinator/settings.ts";
import { deliveryHandlers } from "../delivery/routes.ts";
import { diagnosticHandlers } from "../diagnostics/routes.ts";
import { environmentFileHandlers } from "../environments/file-routes.ts";
import { environmentHandlers } from "../environments/routes.ts";
import { authorisationHandlers } from "../extensions/authorisation-routes.ts";
import { inspectionHandlers } from "../extensions/inspection-routes.ts";
import { extensionHandlers } from "../extensions/routes.ts";
import { fileHandlers } from "../files/routes.ts";
import { fleetHandlers } from "../fleet/routes.ts";
import { runnerHandlers } from "../fleet/runner-routes.ts";
import { forgeHookHandlers } from "../forge-events/hook.ts";
import { forgeHandlers } from "../forges/routes.ts";
import { imageGenerationHandlers } from "../image-generation/routes.ts";
import { inboxHandlers } from "../inbox/routes.ts";
import { judgingHandlers } from "../judging/routes.ts";
import { ledgerHandlers } from "../ledger/routes.ts";
import { linearHookHandlers } from "../linear/hook.ts";
import { linearHandlers } from "../linear/routes.ts";
import { linkedAccountHandlers } from "../linked-accounts/routes.ts";
import { mcpAppHandlers } from "../mcp-apps/routes.ts";
import { invitationHandlers } from "../members/invitations.ts";
import { memberHandlers } from "../members/routes.ts";
import { memoryHandlers } from "../memory/routes.ts";
import { modelHandlers } from "../models/routes.ts";
import { requireSettings } from "../monitor/readiness.ts";
import { identifyRequests, logRequests, reporterOf, routeOf } from "../monitor/requests.ts";
import { monitorHandlers } from "../monitor/routes.ts";
import { problemShown } from "../objects/transient.ts";
import { operatorHandlers } from "../operator/routes.ts";
import { previewHandlers, previewSites } from "../previews/routes.ts";
import { projectHandlers } from "../projects/routes.ts";
import { pushHandlers } from "../push/routes.ts";
import { searchHandlers } from "../search/routes.ts";
import { signInHandlers } from "../sign-in/routes.ts";
import { attachmentHandlers } from "../tasks/attachments.ts";
import { taskCommandHandlers } from "../tasks/command-routes.ts";
import { forkHandlers } from "../tasks/fork.ts";
import { taskReadHandlers } from "../tasks/read-routes.ts";
import { transcriptHandlers } from "../tasks/transcript.ts";
import { teamHandlers } from "../teams/routes.ts";
import { terminalHandlers } from "../terminals/routes.ts";
import { toolCallHandlers } from "../tool-calls/routes.ts";
import { valueHandlers } from "../values/routes.ts";
import { voiceHandlers } from "../voice/routes.ts";
import { webhookHandlers } from "../webhooks/routes.ts";
import type { Handlers, RouteRequest } from "./handlers.ts";
import { FRAME_PATH, forbidRewriting, safetyHeaders } from "./headers.ts";
import { IdempotencyKey, parse, parseJson, readText } from "./input.ts";
import { openApiDocument } from "./openapi.ts";

const handlers: Handlers = {
  "GET /openapi.json": openApiDocument,
  ...signInHandlers,
  ...accountHandlers,
  ...operatorHandlers,
  ...monitorHandlers,
  ...memberHandlers,
  ...invitationHandlers,
  ...ledgerHandlers,
  ...auditHandlers,
  ...pushHandlers,
  ...teamHandlers,
  ...modelHandlers,
  ...environmentHandlers,
  ...environmentFileHandlers,
  ...valueHandlers,
  ...configurationHandlers,
  ...extensionHandlers,
  ...authorisationHandlers,
  ...inspectionHandlers,
  ...toolCallHandlers,
  ...diagnosticHandlers,
  ...buildHandlers,
  ...taskReadHandlers,
  ...taskCommandHandlers,
  ...chatHandlers,
  ...automationHandlers,
  ...caseHandlers,
  ...hookHandlers,
  ...forgeHookHandlers,
  ...linearHookHandlers,
  ...linearHandlers,
  ...linkedAccountHandlers,
  ...coordinatorHandlers,
  ...attachmentHandlers,
  ...forkHandlers,
  ...changeHandlers,
  ...judgingHandlers,
  ...deliveryHandlers,
  ...forgeHandlers,
  ...webhookHandlers,
  ...transcriptHandlers,
  ...projectHandlers,
  ...inboxHandlers,
  ...searchHandlers,
  ...fileHandlers,
  ...terminalHandlers,
  ...mcpAppHandlers,
  ...voiceHandlers,
  ...memoryHandlers,
  ...imageGenerationHandlers,
  ...previewHandlers,
  ...fleetHandlers,
  ...runnerHandlers,
};

async function answer<Name extends RouteName>(http: Http, name: Name): Promise<Response> {
  const spec: RouteSpec = routes[name];
  const params: Record<string, string> = http.req.param();
  http.set("route", { name, params });
  // The body is read first, so that a request that is held open cannot outlast a revocation.
  const text = spec.body && (await readText(http));
  const caller = await authorise(http, spec.permission, params);
  if (spec.rate) await limitRate(http, spec.rate, caller && "person" in caller ? caller.person.id : undefined);
  if (spec.response === "socket" && http.req.header("upgrade")?.toLowerCase() !== "websocket") {
    throw new SlipwayError("invalid_request", "This route is a WebSocket.", "Connect with a WebSocket client.");
  }

  const request = {
    env: http.env,
    http,
    caller,
    params,
    query: spec.query && parse(spec.query, http.req.query()),
    body: spec.body && parse(spec.body, parseJson(text ?? "")),
    idempotencyKey: spec.idempotent && parse(IdempotencyKey, http.req.header("idempotency-key"), "Idempotency-Key"),
  };
  // Each part was parsed by this route's own schema, which the checker cannot follow through the table.
  const handling = Promise.resolve(handlers[name](request as RouteRequest<Name>));
  // Cloudflare cancels a request whose client has left, which could be between a revocation and closing its sockets.
  if (http.req.method !== "GET") http.executionCtx.waitUntil(handling.catch(() => {}));
  const result = await handling;
  return result instanceof Response ? result : http.json(result);
}

export const app = new Hono<HttpEnvironment>();

app.use(identifyRequests, requireSettings, previewSites, safetyHeaders);
app.use("/api/*", logRequests);

for (const name of Object.keys(routes) as RouteName[]) {
  const [method = "", path] = name.split(" ");
  app.on(method, `/api/v1${path}`, (http) => answer(http, name));
}

app.all("/api/*", async (http) => {
  if (http.req.path.startsWith("/api/v1/teams/")) await authorise(http, "signedIn", {});
  throw new SlipwayError(
    "not_found",
    `There is no route ${http.req.method} ${http.req.path}.`,
    "See /api/v1/openapi.json.",
  );
});

app.get("*", async (http) => {
  // Assets know a page by its name without `.html`, and would redirect there.
  const wanted = http.req.path === FRAME_PATH ? new URL("/frame", http.req.url) : http.req.raw;
  const asset = await http.env.ASSETS.fetch(wanted);
  const response = new Response(asset.body, asset);
  // Vite names these files by their content. A missing one is answered with the app's page, which must not be kept.
  const isHashed = http.req.path.startsWith("/assets/") && !asset.headers.get("content-type")?.startsWith("text/html");
  if (isHashed) response.headers.set("cache-control", "public, max-age=31536000, immutable");
  forbidRewriting(response.headers);
  return response;
});

app.onError((error, http) => {
  if (!(error instanceof SlipwayError)) reporterOf(http)(`${routeOf(http)} failed.`, error);
  const problem = problemShown(error, `The edge met an unexpected error in the request ${http.var.request}.`);
  return http.json({ error: problem }, errorStatus[problem.code]);
});
