import type { Outline } from "../../protocol/projects.ts";
import { type Member, requireOpen } from "../auth/access.ts";
import type { Bindings } from "../bindings.ts";
import { findEnvironment } from "../environments/store.ts";
import type { Handlers } from "../http/handlers.ts";
import { idFor } from "../ids.ts";
import { teamObject } from "../objects/names.ts";
import { unwrap } from "../objects/outcome.ts";
import { find, type OutlineCommand } from "./outline.ts";

async function change(env: Bindings, team: string, caller: Member, command: OutlineCommand): Promise<Outline> {
  if ("environment" in command && command.environment) {
    requireOpen(caller, command.environment);
    await findEnvironment(env, team, command.environment);
  }
  return unwrap(await teamObject(env, team).changeOutline(command));
}

export const projectHandlers = {
  "GET /teams/:team/projects": ({ env, params }) => teamObject(env, params.team).outline(),

  async "POST /teams/:team/projects"({ env, params: { team }, caller, body, idempotencyKey }) {
    const id = await idFor([team, "project", caller.person.id], idempotencyKey);
    return find((await change(env, team, caller, { type: "createProject", id, ...body })).projects, id, "project");
  },

  async "PATCH /teams/:team/projects/:project"({ env, params: { team, project: id }, caller, body }) {
    return find((await change(env, team, caller, { type: "changeProject", id, ...body })).projects, id, "project");
  },

  async "DELETE /teams/:team/projects/:project"({ env, params: { team, project: id }, caller }) {
    await change(env, team, caller, { type: "deleteProject", id });
    return {};
  },

  async "POST /teams/:team/groups"({ env, params: { team }, caller, body, idempotencyKey }) {
    const id = await idFor([team, "group", caller.person.id], idempotencyKey);
    return find((await change(env, team, caller, { type: "createGroup", id, ...body })).groups, id, "group");
  },

  async "PATCH /teams/:team/groups/:group"({ env, params: { team, group: id }, caller, body }) {
    return find((await change(env, team, caller, { type: "changeGroup", id, ...body })).groups, id, "group");
  },

  async "DELETE /teams/:team/groups/:group"({ env, params: { team, group: id }, caller }) {
    await change(env, team, caller, { type: "deleteGroup", id });
    return {};
  },
} satisfies Partial<Handlers>;
