import { Terminal } from "../../protocol/terminals.ts";
import { Id } from "../../protocol/values.ts";
import type { Handlers } from "../http/handlers.ts";
import { parse } from "../http/input.ts";
import { idFor } from "../ids.ts";
import { askSandbox, connectToSandbox, workingDirectoryOf } from "../tasks/sandbox.ts";

export const terminalHandlers = {
  async "POST /teams/:team/tasks/:task/terminals"(request) {
    const { params, caller, body } = request;
    const id = await idFor([params.team, params.task, caller.person.id], request.idempotencyKey);
    const directory = body.directory ?? (await workingDirectoryOf(request));
    return askSandbox(
      request,
      { ask: "startTerminal", id, by: caller.person, terminal: { ...body, directory } },
      Terminal,
    );
  },

  "GET /teams/:team/tasks/:task/terminals/:terminal/socket": (request) =>
    connectToSandbox(request, { ask: "attachTerminal", id: parse(Id, request.params.terminal, "The terminal") }),

  "POST /teams/:team/tasks/:task/terminals/:terminal/stop": (request) =>
    askSandbox(request, { ask: "stopTerminal", id: request.params.terminal }, Terminal),

  async "DELETE /teams/:team/tasks/:task/terminals/:terminal"(request) {
    await askSandbox(request, { ask: "closeTerminal", id: request.params.terminal }, Terminal);
    return {};
  },
} satisfies Partial<Handlers>;
