import { hasRole } from "../../protocol/access.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { reviewPrompt } from "../../protocol/follow-ups.ts";
import { newId } from "../../protocol/ids.ts";
import { defaultSettings } from "../../protocol/presets.ts";
import type { NewTask, Task } from "../../protocol/tasks.ts";
import type { Person } from "../../protocol/values.ts";
import { requireOpen } from "../auth/access.ts";
import { unknownMember } from "../auth/refusals.ts";
import { findMembership } from "../auth/standing.ts";
import type { Bindings } from "../bindings.ts";
import { originOf } from "../builds/store.ts";
import { publishedBuild } from "../environments/store.ts";
import type { Handlers } from "../http/handlers.ts";
import { idFor } from "../ids.ts";
import { limitsTurns } from "../ledger/terms.ts";
import { taskObject, teamObject } from "../objects/names.ts";
import { unwrap } from "../objects/outcome.ts";
import { readTeam } from "../teams/store.ts";
import { withAttachments } from "./attachments.ts";
import { created, receiptOf } from "./lookup.ts";
import { changeSettings } from "./machine/settings.ts";
import { submit, tell } from "./submit.ts";

/** Somebody who is to find a task in their inbox, and so has to be able to open it. */
async function findColleague(env: Bindings, team: string, id: string, environment = ""): Promise<Person> {
  const member = await findMembership(env, team, id);
  if (!member) throw unknownMember(id);
  if (member.sight.closed.includes(environment))
    throw new SlipwayError(
      "forbidden",
      `The environment "${environment}" is closed to ${member.person.name}.`,
      "Ask an admin to open it to them.",
    );
  return member.person;
}

async function findMentioned(
  env: Bindings,
  team: string,
  ids: string[] | undefined,
  environment: string | undefined,
): Promise<Person[] | undefined> {
  return ids && Promise.all([...new Set(ids)].map((id) => findColleague(env, team, id, environment)));
}

function firstPrompt({ prompt, review, goal, attachments, references }: NewTask): string {
  if (!review && prompt) return prompt;
  if (!review) throw new SlipwayError("invalid_request", "prompt is required.", "Say what Codex is to do.");
  if (!prompt && !goal && !attachments?.length && !references?.length) return reviewPrompt(review);
  throw new SlipwayError(
    "invalid_request",
    "A review takes no prompt, goal, attachment or reference.",
    "Put what to look for into a custom review's instructions.",
  );
}

export const taskCommandHandlers = {
  async "POST /teams/:team/tasks"(request) {
    const {
      env,
      params: { team },
      caller,
      body,
    } = request;
    const { project = null, group = null, references, review, options } = body;
    const prompt = firstPrompt(body);
    const defaults =
      project || group ? unwrap(await teamObject(env, team).place({ project, group }, caller.sight)) : undefined;
    const environment = body.environment ?? defaults?.environment;
    if (!environment)
      throw new SlipwayError(
        "invalid_request",
        `environment is required${project ? ", since the project has no default" : ""}.`,
        "Name a published environment.",
      );
    requireOpen(caller, environment);
    const attempts = (body.attempts ?? [{}]).map((own) => ({ ...body.settings, ...own }));
    const scopeOf = (index: number): string[] => [team, caller.person.id, ...(index > 0 ? [String(index)] : [])];
    const [build, terms, mentions, ids, receipt] = await Promise.all([
      publishedBuild(env, team, environment),
      readTeam(env, team),
      findMentioned(env, team, body.mentions, environment),
      Promise.all(attempts.map((_, index) => idFor(scopeOf(index), request.idempotencyKey))),
      receiptOf(request, body),
    ]);
    // One attempt that is refused must not leave the others running.
    if (body.attempts) for (const settings of attempts) changeSettings(defaultSettings, settings, build.models);
    const seed = {
      environment,
      location: { project, group, directory: body.directory ?? defaults?.directory ?? "." },
      ...originOf(build),
      requestedBranch: body.branch ?? null,
      pin: body.commit ? { commit: body.commit } : undefined,
      goal: body.goal,
      ownChecks: body.ownChecks,
      checkRetries: body.checkRetries,
      attempts: body.attempts && ids,
      shared: body.shared ?? caller.isService,
      isLimited: limitsTurns(terms),
    };
    // An upload is gone once the first task has it, so every attempt takes its copy before any is created.
    const start = (index: number): Promise<Task> => {
      const [id = "", settings = {}] = [ids[index], attempts[index]];
      return withAttachments(env, team, id, body.attachments, async (attachments) => {
        const first = index > 0 ? await start(index - 1) : undefined;
        const message = {
          id: newId(),
          prompt,
          attachments,
          references,
          mentions,
          review,
          options,
          author: caller.person,
          at: Date.now(),
        };
        const task = created(
          caller,
          await taskObject(env, team, id).create({ ...seed, id, settings, message }, receipt),
        );
        return first ?? task;
      });
    };
    return start(ids.length - 1);
  },

  async "POST /teams/:team/tasks/:task/messages"(request) {
    const { env, params, caller, body } = request;
    const mentions = await findMentioned(env, params.team, body.mentions, caller.task?.environment);
    const { id, turn } = await withAttachments(env, params.team, params.task, body.attachments, (attachments) =>
      submit(request, { type: "message", ...body, attachments, mentions }, { type: "message", ...body, attachments }),
    );
    return { message: id, turn };
  },

  async "DELETE /teams/:team/tasks/:task"(request) {
    const { role, person, task } = request.caller;
    if (task?.owner.id !== person.id && !hasRole(role, "admin"))
      throw new SlipwayError(
        "forbidden",
        "Only a task's owner or an admin may delete it.",
        "Archive it, or take it over first.",
      );
    await submit(request, { type: "delete" });
    return {};
  },

  async "PATCH /teams/:team/tasks/:task"(request) {
    const { env, params, body } = request;
    const { project, group, after, ...change } = body;
    const isMove = [project, group, after].some((part) => part !== undefined);
    const placement = isMove
      ? unwrap(await teamObject(env, params.team).place({ project, group, after }, request.caller.sight, params.task))
      : undefined;
    return (await submit(request, { type: "change", ...change, placement }, { type: "change", ...body })).task;
  },

  async "PUT /teams/:team/tasks/:task/assignee"(request) {
    const { env, params, caller, body } = request;
    const person =
      body.person === null ? null : await findColleague(env, params.team, body.person, caller.task?.environment);
    return (await submit(request, { type: "assign", person }, { type: "assign", ...body })).task;
  },

  "PUT /teams/:team/tasks/:task/sharing": (request) => tell(request, { type: "share", ...request.body }),
  "POST /teams/:team/tasks/:task/take-over": (request) => tell(request, { type: "takeOver" }),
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
