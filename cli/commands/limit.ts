import { type Command, Option } from "commander";
import { problemOf } from "../../protocol/errors.ts";
import type { Limit, Limits } from "../../protocol/usage.ts";
import { connect } from "../connection.ts";
import { budgetTable, limitTable } from "../descriptions/accounting.ts";
import { dollars, JSON_FLAG, type JsonFlag, notEmpty, nullIfNone, orNone, wholeNumber } from "../flags.ts";
import { findMember, PERSON_HELP, personFilter, readMembers } from "../people.ts";
import { print, printJson, progress } from "../terminal.ts";

const PARTS = ["dollars", "tokens", "turns"] as const;

type Flags = JsonFlag &
  Partial<Record<keyof Limit, number | "none">> & { eachMember?: boolean; person?: string; reset?: boolean };

async function show({ json }: JsonFlag): Promise<void> {
  const edge = await connect();
  const [{ budgets }, limits] = await Promise.all([
    edge.call("GET /teams/:team/budgets", { team: edge.team }),
    // Everybody sees the budgets that bind them, and only admins see all limits.
    edge.call("GET /teams/:team/limits", { team: edge.team }).catch((error: unknown) => {
      if (problemOf(error).code === "forbidden") return null;
      throw error;
    }),
  ]);
  if (json) return printJson({ limits, budgets });
  const tables = [limits && limitTable(limits, await readMembers(edge)), budgets.length > 0 && budgetTable(budgets)];
  if (!tables.some(Boolean)) return progress("No budget binds you.");
  print(tables.filter(Boolean).join("\n\n"));
}

function changed(earlier: Limit | undefined, flags: Flags): Limit {
  const limit = flags.reset ? {} : { ...earlier };
  for (const part of PARTS) if (flags[part] !== undefined) limit[part] = nullIfNone(flags[part]);
  return limit;
}

function limitsAfter(before: Limits, flags: Flags, person: string | undefined): Limits {
  if (flags.eachMember) return { ...before, member: changed(before.member, flags) };
  if (!person) return { ...before, team: changed(before.team, flags) };
  const { [person]: earlier, ...others } = before.people;
  const own = changed(earlier, flags);
  return { ...before, people: Object.keys(own).length > 0 ? { ...others, [person]: own } : others };
}

async function set(flags: Flags, command: Command): Promise<void> {
  if (!flags.reset && PARTS.every((part) => flags[part] === undefined)) {
    command.error("error: name at least one of --dollars, --tokens, --turns and --reset");
  }
  const edge = await connect();
  const members = await readMembers(edge);
  // Only a member gets a limit, but that of a former one can be dropped.
  const person =
    flags.person &&
    (flags.reset ? await personFilter(edge, flags.person) : (await findMember(edge, flags.person, members)).id);
  const before = await edge.call("GET /teams/:team/limits", { team: edge.team });
  const limits = await edge.call("PUT /teams/:team/limits", {
    team: edge.team,
    body: limitsAfter(before, flags, person),
  });
  if (flags.json) return printJson({ limits });
  print(limitTable(limits, members));
  if (typeof flags.dollars !== "number") return;
  const { prices } = await edge.call("GET /teams/:team/prices", { team: edge.team });
  if (prices.some(({ model }) => model === "*")) return;
  progress("Under a budget in dollars, a model without a price is refused. See: slipway price list");
}

export function addLimitCommands(program: Command): void {
  const limits = program.command("limit").description("monthly budgets, and limits on turns that run at once");
  limits
    .command("show")
    .description("show limits, and how the budgets stand")
    .option(...JSON_FLAG)
    .action(show);
  limits
    .command("set")
    .description("change the named parts of the team's limit, or of people's; \"none\" lifts a part")
    .option("--each-member", "the limit that each member has by default")
    .addOption(
      new Option("--person <person>", `one member's own: ${PERSON_HELP}`).argParser(notEmpty).conflicts("eachMember"),
    )
    .option("--dollars <amount>", "in a calendar month, by UTC", orNone(dollars))
    .option("--tokens <n>", "in a calendar month, input and output together", orNone(wholeNumber(0)))
    .option("--turns <n>", "that run at once", orNone(wholeNumber(1)))
    .option("--reset", "drop the parts that are not named; a person then has the default again")
    .option(...JSON_FLAG)
    .action(set);
}
