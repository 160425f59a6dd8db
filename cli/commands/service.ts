import { type Command, Option } from "commander";
import { ROLES, type Role } from "../../protocol/access.ts";
import type { Member } from "../../protocol/members.ts";
import { YES_FLAG } from "../confirmation.ts";
import { type Connection, connect } from "../connection.ts";
import { memberTable } from "../descriptions/teams.ts";
import { JSON_FLAG, type JsonFlag, notEmpty } from "../flags.ts";
import { findNamed } from "../names.ts";
import { readMembers } from "../people.ts";
import { print, printJson, progress } from "../terminal.ts";
import { confirmRevocation, printCredentials, printToken, type TokenFlags, withTokenFlags } from "../tokens.ts";
import { removeMember } from "./member.ts";

async function readServices(edge: Connection): Promise<Member[]> {
  return (await readMembers(edge)).filter(({ service }) => service);
}

type Found = { edge: Connection; service: Member; address: { team: string; person: string } };

async function findService(given: string): Promise<Found> {
  const edge = await connect();
  const service = findNamed("service account", await readServices(edge), given, "service list");
  return { edge, service, address: { team: edge.team, person: service.id } };
}

async function create(name: string, { role, json }: JsonFlag & { role: Exclude<Role, "owner"> }): Promise<void> {
  const edge = await connect();
  const service = await edge.call("POST /teams/:team/service-accounts", { team: edge.team, body: { name, role } });
  if (json) return printJson(service);
  print(service.id);
  progress(`Next: slipway service token create ${service.id} NAME --scope work`);
}

async function list({ json }: JsonFlag): Promise<void> {
  const members = await readServices(await connect());
  if (json) return printJson({ members });
  if (members.length === 0) return progress("There is no service account yet. Make one: slipway service create NAME");
  print(memberTable(members));
}

async function remove(given: string, flags: { yes?: boolean }): Promise<void> {
  const { edge, service } = await findService(given);
  await removeMember(edge, service, flags);
}

async function createToken(given: string, name: string, flags: TokenFlags): Promise<void> {
  const { edge, address } = await findService(given);
  const input = { ...address, body: { name, scope: flags.scope, days: flags.days } };
  printToken(edge, await edge.call("POST /teams/:team/service-accounts/:person/tokens", input), flags);
}

async function listTokens(given: string, flags: JsonFlag): Promise<void> {
  const { edge, address } = await findService(given);
  const { credentials } = await edge.call("GET /teams/:team/service-accounts/:person/tokens", address);
  await printCredentials(edge, credentials, flags);
}

async function revokeToken(given: string, token: string, { yes }: { yes?: boolean }): Promise<void> {
  const { edge, address } = await findService(given);
  const { credentials } = await edge.call("GET /teams/:team/service-accounts/:person/tokens", address);
  const credential = findNamed("token", credentials, token, `service token list ${address.person}`);
  if (!yes) await confirmRevocation(credential);
  const input = { ...address, credential: credential.id };
  await edge.call("DELETE /teams/:team/service-accounts/:person/tokens/:credential", input);
  print(`Revoked "${credential.name}".`);
}

function serviceCommand(parent: Command, name: string): Command {
  return parent.command(name).argument("<service>", "the service account's name or id", notEmpty);
}

export function addServiceCommands(program: Command): void {
  const services = program.command("service").description("service accounts: members that have only tokens");
  const roles = ROLES.filter((role) => role !== "owner");
  services
    .command("create")
    .description("create a service account, and print its id")
    .argument("<name>", "its name")
    .addOption(new Option("--role <role>", "its role").choices(roles).default("member"))
    .option(...JSON_FLAG)
    .action(create);
  services
    .command("list")
    .description("list service accounts")
    .option(...JSON_FLAG)
    .action(list);
  serviceCommand(services, "delete")
    .description("remove one, with its tokens")
    .option(...YES_FLAG)
    .action(remove);

  const tokens = services.command("token").description("a service account's tokens");
  withTokenFlags(serviceCommand(tokens, "create")).description("print a new token").action(createToken);
  serviceCommand(tokens, "list")
    .description("list its tokens")
    .option(...JSON_FLAG)
    .action(listTokens);
  serviceCommand(tokens, "revoke")
    .description("revoke a token; its sockets and terminals end")
    .argument("<token>", "the token's name or id", notEmpty)
    .option(...YES_FLAG)
    .action(revokeToken);
}
