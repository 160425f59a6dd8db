import type { Account } from "../protocol/accounts.ts";
import { SlipwayError } from "../protocol/errors.ts";
import type { Config } from "./config.ts";
import type { Edge } from "./edge.ts";
import { wrongUsage } from "./flags.ts";
import { findNamed, matchesOf } from "./names.ts";

export type OwnTeam = Account["teams"][number];

export const NO_TEAM_HINT = "Join one with `slipway team join LINK`, or make one with `slipway team create NAME`.";

export async function readTeams(edge: Edge): Promise<OwnTeam[]> {
  return (await edge.call("GET /account", {})).teams;
}

const namedIn = (config: Config): string => process.env.SLIPWAY_TEAM || config.team;

/** The team that commands work in: that of SLIPWAY_TEAM, else the chosen one, else the only one. */
export function currentTeam(config: Config, teams: OwnTeam[]): OwnTeam | undefined {
  const matches = namedIn(config) ? matchesOf(teams, namedIn(config)) : teams;
  return matches.length === 1 ? matches[0] : undefined;
}

export function requireTeam(config: Config, teams: OwnTeam[]): OwnTeam {
  if (teams.length === 0) throw new SlipwayError("not_found", "You are in no team.", NO_TEAM_HINT);
  if (namedIn(config)) return findNamed("team", teams, namedIn(config));
  const only = currentTeam(config, teams);
  if (only) return only;
  const message = `You are in ${teams.length} teams, and none is chosen.`;
  throw wrongUsage(message, "Run `slipway team use TEAM`, or set SLIPWAY_TEAM. `slipway team list` shows them.");
}
