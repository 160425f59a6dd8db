import { type Command, InvalidArgumentError, Option } from "commander";
import type { Place } from "../protocol/configuration.ts";
import { notEmpty, wrongUsage } from "./flags.ts";

export type ScopeFlags = { env?: string; team?: boolean; personal?: boolean };

/** To `codex mcp add`, `--env` gives a variable. */
function environmentName(text: string): string {
  if (!text.includes("=")) return notEmpty(text);
  throw new InvalidArgumentError("Give an environment's name. A server's variable is --var KEY=VALUE.");
}

export function withScope(command: Command): Command {
  const environment = new Option("--env <name>", "for one environment").argParser(environmentName);
  return command
    .addOption(environment.conflicts(["team", "personal"]))
    .addOption(new Option("--team", "for every environment of the team").conflicts("personal"))
    .option("--personal", "for your own private tasks");
}

export function namedScope({ env, team, personal }: ScopeFlags): Place | undefined {
  if (env) return { scope: "environment", environment: env };
  if (team) return { scope: "team" };
  return personal ? { scope: "personal" } : undefined;
}

export function requireScope(flags: ScopeFlags): Place {
  const place = namedScope(flags);
  if (place) return place;
  throw wrongUsage("Say whose it is.", "Give --env NAME, --team or --personal.");
}

/** As it stands after "for". */
export function describeScope({ scope, environment = "the environment" }: Place): string {
  return { team: "the whole team", environment, personal: "your private tasks" }[scope];
}

export const scopeFlag = ({ scope, environment }: Place): string =>
  scope === "environment" ? `--env ${environment}` : `--${scope}`;
