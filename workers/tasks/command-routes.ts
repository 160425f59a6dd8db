import { SlipwayError } from "../../protocol/errors.ts";
import { newId } from "../../protocol/ids.ts";
import type { Task } from "../../protocol/tasks.ts";
import { buildOrder } from "../builds/store.ts";
import { publishedBuild } from "../environments/store.ts";
import type { Handlers } from "../http/handlers.ts";
import { idFor } from "../ids.ts";
import { taskObject, teamObject } from "../objects/names.ts";
import { unwrap } from "../objects/outcome.ts";
import { withAttachments } from "./attachments.ts";
import { findTask, type Keyed, receiptOf, type TaskAddress } from "./lookup.ts";
import type { Sender, TaskCommand } from "./machine/state.ts";
import type { Reply } from "./object.ts";

type Unsigned<Command = TaskCommand> = Command extends unknown ? Omit<Command, keyof Sender> : never;

/** A repeat is recognised by what was `asked`, which is the command unless that holds more. */
async function submit(request: TaskAddress & Keyed, command: Unsigned, asked: object = command): Promise<Reply> {
  const [task, receipt] = await Promise.all([findTask(request), receiptOf(request, asked)]);
  return unwrap(await task.command({ ...command, author: request.caller.person, id: newId() }, receipt));
}

const tell = async (request: TaskAddress & Keyed, command: Unsigned): Promise<Task> =>
  (await submit(request, command)).task;

export const taskCommandHandlers = {
  async "POST /teams/:team/tasks"(request) {
    const {
      env,
      params: { team },
      caller,
      body,
    } = request;
    const { project = null, group = null } = body;
    const defaults = project || group ? unwrap(await teamObject(env, team).place({ project, group })) : undefined;
    const environment = body.environment ?? defaults?.environment;
    if (!environment)
      throw new SlipwayError(
        "invalid_request",
        `environment is required${project ? ", since the project has no default" : ""}.`,
        "Name a published environment.",
      );
    const [build, id, receipt] = await Promise.all([
      publishedBuild(env, team, environment),
      idFor([team, caller.person.id], request.idempotencyKey),
      receiptOf(request, body),
    ]);
    return withAttachments(env, team, id, body.attachments, async (attachments) => {
      const seed = {
        id,
        environment,
        location: { project, group, directory: body.directory ?? defaults?.directory ?? "." },
        build: buildOrder(build),
        buildNumber: build.number,
        models: build.models,
        runner: build.snapshot ? null : build.runner,
        requestedBranch: body.branch ?? null,
        message: {
          id: newId(),
          prompt: body.prompt,
          attachments,
          references: body.references,
          author: caller.person,
          at: Date.now(),
        },
        settings: body.settings,
        goal: body.goal,
      };
      return unwrap(await taskObject(env, team, id).create(seed, receipt)).task;
    });
  },

  async "POST /teams/:team/tasks/:task/messages"(request) {
    const { env, params, body } = request;
    if (body.attachments.length > 0) await findTask(request);
    const { id, turn } = await withAttachments(env, params.team, params.task, body.attachments, (attachments) =>
      submit(request, { type: "message", ...body, attachments }),
    );
    return { message: id, turn };
  },

  async "DELETE /teams/:team/tasks/:task"(request) {
    await submit(request, { type: "delete" });
    return {};
  },

  async "PATCH /teams/:team/tasks/:task"(request) {
    const { env, params, body } = request;
    const { project, group, after, ...change } = body;
    const isMove = [project, group, after].some((part) => part !== undefined);
    const placement = isMove
      ? unwrap(await teamObject(env, params.team).place({ project, group, after }, params.task))
      : undefined;
    return (await submit(request, { type: "change", ...change, placement }, { type: "change", ...body })).task;
  },

  "PATCH /teams/:team/tasks/:task/queue/:message": (request) =>
    tell(request, { type: "editQueued", message: request.params.message, ...request.body }),
  "DELETE /teams/:team/tasks/:task/queue/:message": (request) =>
    tell(request, { type: "deleteQueued", message: request.params.message }),
  "POST /teams/:team/tasks/:task/queue/:message/send": (request) =>
    tell(request, { type: "sendQueued", message: request.params.message }),
  "PUT /teams/:team/tasks/:task/queue": (request) => tell(request, { type: "pauseQueue", ...request.body }),
  "POST /teams/:team/tasks/:task/stop": (request) => tell(request, { type: "stop" }),
  "POST /teams/:team/tasks/:task/continue": (request) => tell(request, { type: "continue" }),
  "POST /teams/:team/tasks/:task/compact": (request) => tell(request, { type: "compact" }),
  "POST /teams/:team/tasks/:task/plan/accept": (request) => tell(request, { type: "acceptPlan" }),
  "PUT /teams/:team/tasks/:task/goal": (request) => tell(request, { type: "setGoal", ...request.body }),
  "PATCH /teams/:team/tasks/:task/goal": (request) => tell(request, { type: "changeGoal", ...request.body }),
  "DELETE /teams/:team/tasks/:task/goal": (request) => tell(request, { type: "clearGoal" }),
  "DELETE /teams/:team/tasks/:task/background-terminals/:terminal": (request) =>
    tell(request, { type: "endTerminal", terminal: request.params.terminal }),
  "POST /teams/:team/tasks/:task/requests/:request/answer": (request) =>
    tell(request, { type: "answer", request: request.params.request, answer: request.body }),
} satisfies Partial<Handlers>;
