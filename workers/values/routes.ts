import type { NewValue, Value } from "../../protocol/vault.ts";
import { audit } from "../audit/log.ts";
import type { Member } from "../auth/access.ts";
import type { Bindings } from "../bindings.ts";
import { findEnvironment } from "../environments/store.ts";
import type { Handlers } from "../http/handlers.ts";
import { provisionsChanged } from "../teams/changes.ts";
import { ofEnvironment, ofPerson, ofTeam, type Shelf } from "./shelves.ts";
import { deleteValue, listValues, saveValues } from "./store.ts";

type Visit = { env: Bindings; caller: Member; params: { team: string; environment?: string } };

/** The three routes of one scope. */
function handlersOf(shelfOf: (visit: Visit) => Shelf | Promise<Shelf>) {
  async function announce(
    visit: Visit,
    shelf: Shelf,
    action: "valueSaved" | "valueDeleted",
    names: string[],
  ): Promise<void> {
    await provisionsChanged(visit.env, shelf.team);
    // Even the names of a person's own are theirs.
    const subject =
      shelf.scope === "personal" ? "Personal values" : `${visit.params.environment ?? "Team"}: ${names.join(", ")}`;
    await audit(visit, action, subject);
  }
  return {
    list: async (visit: Visit): Promise<{ values: Value[] }> => ({
      values: await listValues(visit.env, await shelfOf(visit)),
    }),
    async save(visit: Visit & { body: { values: NewValue[] } }): Promise<{ values: Value[] }> {
      const { env, caller, body } = visit;
      const shelf = await shelfOf(visit);
      await saveValues(env, shelf, body.values, caller.person);
      await announce(
        visit,
        shelf,
        "valueSaved",
        body.values.map(({ name }) => name),
      );
      return { values: await listValues(env, shelf) };
    },
    async remove(visit: Visit & { params: { name: string } }): Promise<Record<string, never>> {
      const shelf = await shelfOf(visit);
      await deleteValue(visit.env, shelf, visit.params.name);
      await announce(visit, shelf, "valueDeleted", [visit.params.name]);
      return {};
    },
  };
}

const teams = handlersOf(({ params }) => ofTeam(params.team));
const people = handlersOf(({ params, caller }) => ofPerson(params.team, caller.person.id));
const environments = handlersOf(async ({ env, params: { team, environment = "" } }) =>
  ofEnvironment(team, (await findEnvironment(env, team, environment)).id),
);

export const valueHandlers = {
  "GET /teams/:team/values": teams.list,
  "PUT /teams/:team/values": teams.save,
  "DELETE /teams/:team/values/:name": teams.remove,
  "GET /teams/:team/environments/:environment/values": environments.list,
  "PUT /teams/:team/environments/:environment/values": environments.save,
  "DELETE /teams/:team/environments/:environment/values/:name": environments.remove,
  "GET /teams/:team/personal-values": people.list,
  "PUT /teams/:team/personal-values": people.save,
  "DELETE /teams/:team/personal-values/:name": people.remove,
} satisfies Partial<Handlers>;
