import { type Command, Option } from "commander";
import { SCOPES } from "../protocol/access.ts";
import type { Credential, IssuedToken, NewToken } from "../protocol/accounts.ts";
import { limits } from "../protocol/limits.ts";
import { confirm } from "./confirmation.ts";
import { credentialTable } from "./descriptions/teams.ts";
import type { Edge } from "./edge.ts";
import { JSON_FLAG, type JsonFlag, wholeNumber } from "./flags.ts";
import { readTeams } from "./teams.ts";
import { moment, print, printJson, progress } from "./terminal.ts";

// What people's tokens and those of service accounts have in common.

export type TokenFlags = JsonFlag & Omit<NewToken, "name">;

export function withTokenFlags(command: Command): Command {
  const scopes = SCOPES.filter((scope) => scope !== "account");
  const help = "read only looks, work also runs tasks, manage also does what an admin does";
  return command
    .argument("<name>", "what it is for")
    .addOption(new Option("--scope <scope>", help).choices(scopes).default("read"))
    .option("--days <n>", "how long it works", wholeNumber(1, limits.tokenDays), 30)
    .option(...JSON_FLAG);
}

export function printToken(edge: Edge, issued: IssuedToken, { json }: JsonFlag): void {
  if (json) printJson(issued);
  else print(issued.token);
  const until = issued.expiresAt === null ? "" : ` until ${moment(issued.expiresAt)}`;
  progress(`It has the scope ${issued.scope}${until}, and is shown only this once.`);
  progress(`Use it as SLIPWAY_TOKEN, with SLIPWAY_URL=${edge.url}`);
}

export async function printCredentials(edge: Edge, credentials: Credential[], { json }: JsonFlag): Promise<void> {
  if (json) return printJson({ credentials });
  if (credentials.length === 0) return progress("There is no token.");
  print(credentialTable(credentials, await readTeams(edge)));
}

export function confirmRevocation({ name, current }: Credential): Promise<void> {
  return confirm({
    warning: "Revoking a token or a device cannot be undone.",
    question: () => `Revoke "${name}"${current ? ", which this command uses," : ""} for good?`,
    declined: "Nothing was revoked.",
    hint: "Answer y to revoke it.",
  });
}
