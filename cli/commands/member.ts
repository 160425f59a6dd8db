import { Argument, type Command, Option } from "commander";
import { ROLES, type Role } from "../../protocol/access.ts";
import { limits } from "../../protocol/limits.ts";
import type { Invitation, Member } from "../../protocol/members.ts";
import { confirm, YES_FLAG } from "../confirmation.ts";
import { type Connection, connect } from "../connection.ts";
import { invitationTable, memberTable } from "../descriptions/teams.ts";
import { JSON_FLAG, type JsonFlag, notEmpty, wholeNumber } from "../flags.ts";
import { findNamed } from "../names.ts";
import { findMember, PERSON_HELP, readMembers } from "../people.ts";
import { moment, print, printJson, progress } from "../terminal.ts";

async function list({ json }: JsonFlag): Promise<void> {
  const members = await readMembers(await connect());
  if (json) return printJson({ members });
  print(memberTable(members));
}

async function setRole(given: string, role: Role): Promise<void> {
  const edge = await connect();
  const { id, name } = await findMember(edge, given);
  await edge.call("PATCH /teams/:team/members/:person", { team: edge.team, person: id, body: { role } });
  print(`${name} has the role ${role}.`);
}

export async function removeMember(edge: Connection, { id, name }: Member, { yes }: { yes?: boolean }): Promise<void> {
  if (!yes) {
    await confirm({
      warning: "Removing a member ends their turns, terminals, tokens and connections in the team.",
      question: () => `Remove ${name}, and end their turns, terminals, tokens and connections?`,
      declined: "Nobody was removed.",
      hint: `To let them only look: slipway member role ${id} viewer`,
    });
  }
  await edge.call("DELETE /teams/:team/members/:person", { team: edge.team, person: id });
  print(`Removed ${name}.`);
}

async function remove(given: string, flags: { yes?: boolean }): Promise<void> {
  const edge = await connect();
  await removeMember(edge, await findMember(edge, given), flags);
}

async function invite({ json, ...body }: JsonFlag & { role: Role; uses: number; note?: string }): Promise<void> {
  const edge = await connect();
  const invitation = await edge.call("POST /teams/:team/invitations", { team: edge.team, body });
  if (json) return printJson(invitation);
  const { url, uses, role, expiresAt } = invitation;
  print(url);
  const who = uses === 1 ? "One person" : `${uses} people`;
  progress(`${who} can join by it as ${role}, until ${moment(expiresAt)}. It is shown only this once.`);
}

async function readInvitations(edge: Connection): Promise<Invitation[]> {
  return (await edge.call("GET /teams/:team/invitations", { team: edge.team })).invitations;
}

async function listInvitations({ json }: JsonFlag): Promise<void> {
  const invitations = await readInvitations(await connect());
  if (json) return printJson({ invitations });
  if (invitations.length === 0) return progress("No invitation is open. Make one: slipway member invite");
  print(invitationTable(invitations));
}

async function withdraw(given: string): Promise<void> {
  const edge = await connect();
  const named = (await readInvitations(edge)).map(({ id, note }) => ({ id, name: note ?? id }));
  const { id } = findNamed("invitation", named, given, "member invitations");
  await edge.call("DELETE /teams/:team/invitations/:invitation", { team: edge.team, invitation: id });
  print(`Withdrew invitation ${id}.`);
}

export function addMemberCommands(program: Command): void {
  const members = program.command("member").description("invite people, and manage the team's members");
  const onMember = (name: string): Command => members.command(name).argument("<person>", PERSON_HELP, notEmpty);
  members
    .command("list")
    .description("list members and service accounts")
    .option(...JSON_FLAG)
    .action(list);
  onMember("role")
    .description("change a member's role; only an owner makes or unmakes an owner")
    .addArgument(new Argument("<role>", "the new role").choices(ROLES))
    .action(setRole);
  onMember("remove")
    .description("remove a member from the team")
    .option(...YES_FLAG)
    .action(remove);
  members
    .command("invite")
    .description("print an invitation link")
    .addOption(new Option("--role <role>", "the role that it gives").choices(ROLES).default("member"))
    .option("--uses <n>", "how many people can join by it", wholeNumber(1, limits.members), 1)
    .option("--note <text>", "whom it is for", notEmpty)
    .option(...JSON_FLAG)
    .action(invite);
  members
    .command("invitations")
    .description("list open invitations")
    .option(...JSON_FLAG)
    .action(listInvitations);
  members
    .command("withdraw")
    .description("make an invitation useless")
    .argument("<invitation>", "its id or note", notEmpty)
    .action(withdraw);
}
