import type { Configuration, ConfigurationChange, Place } from "../../protocol/configuration.ts";
import { connect } from "../connection.ts";
import type { JsonFlag } from "../flags.ts";
import { describeScope, namedScope, type ScopeFlags } from "../scope.ts";
import { print, printJson } from "../terminal.ts";

/** A command that only reads means the team's unless it is told otherwise. */
export const scopeToRead = (flags: ScopeFlags): Place => namedScope(flags) ?? { scope: "team" };

export async function configurationAt(place: Place) {
  const edge = await connect();
  const at = { team: edge.team, query: place };
  const current = await edge.call("GET /teams/:team/configuration", at);
  async function save(change: Partial<ConfigurationChange>, { json }: JsonFlag): Promise<void> {
    const body = { ...change, version: change.version ?? current.version };
    const saved = await edge.call("PUT /teams/:team/configuration", { ...at, body });
    if (json) printJson(saved);
    else if (saved.version === body.version) print("Nothing has changed.");
    else print(`Saved version ${saved.version} for ${describeScope(place)}. New tasks get it.`);
  }
  return { edge, current, save };
}

export async function readVersions(place: Place): Promise<Configuration[]> {
  const edge = await connect();
  return (await edge.call("GET /teams/:team/configuration/versions", { team: edge.team, query: place })).versions;
}
