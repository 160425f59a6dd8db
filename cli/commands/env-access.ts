import { type Command, Option } from "commander";
import { hasRole } from "../../protocol/access.ts";
import { connect } from "../connection.ts";
import { JSON_FLAG, type JsonFlag, notEmpty, repeatable, wrongUsage } from "../flags.ts";
import { findMember, PERSON_HELP, readMembers } from "../people.ts";
import { print, printJson, progress } from "../terminal.ts";

type Flags = JsonFlag & { remove?: string[]; clear?: boolean; everyone?: boolean };

async function access(environment: string, named: string[], flags: Flags): Promise<void> {
  const { remove = [], clear, everyone } = flags;
  if (everyone && named.length > 0) throw wrongUsage("--everyone takes no people.", "Give one or the other.");
  const edge = await connect();
  const address = { team: edge.team, environment };
  const team = await readMembers(edge);
  const [added = [], removed = []] = await Promise.all(
    [named, remove].map((people) => Promise.all(people.map((given) => findMember(edge, given, team)))),
  );
  let { members } = await edge.call("GET /teams/:team/environments/:environment", address);
  if (members === null && removed.length > 0) {
    throw wrongUsage(`${environment} is open to the whole team, so it has no list.`, "Name those who keep it instead.");
  }
  if (everyone || clear || added.length > 0 || removed.length > 0) {
    const kept = clear ? [] : (members ?? []).filter((id) => !removed.some((member) => member.id === id));
    const body = { members: everyone ? null : [...new Set([...kept, ...added.map(({ id }) => id)])] };
    ({ members } = await edge.call("PUT /teams/:team/environments/:environment/access", { ...address, body }));
  }
  for (const { name, role } of removed) if (hasRole(role, "admin")) progress(`As an ${role}, ${name} keeps it.`);

  if (flags.json) return printJson({ members });
  if (members === null) return print(`${environment} is open to the whole team.`);
  const names = members.map((id) => team.find((member) => member.id === id)?.name ?? id);
  print(`${environment} is limited to owners and admins${names.length > 0 ? `, and to: ${names.join(", ")}` : "."}`);
}

export function addAccessCommand(env: Command): void {
  env
    .command("access")
    .description("show who sees an environment and its tasks, or limit it to some members")
    .argument("<name>", "the environment's name", notEmpty)
    .argument("[person...]", `members to add, each ${PERSON_HELP}`, repeatable(notEmpty), [])
    .option("--remove <person>", "a member to take off the list (repeatable)", repeatable(notEmpty))
    .option("--clear", "take off everybody who is not named here")
    .addOption(new Option("--everyone", "open it to the whole team").conflicts(["remove", "clear"]))
    .option(...JSON_FLAG)
    .action(access);
}
