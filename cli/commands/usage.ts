import { type Command, Option } from "commander";
import type { Dimension } from "../../protocol/usage.ts";
import { connect } from "../connection.ts";
import { usageTable } from "../descriptions/accounting.ts";
import { printDownload } from "../downloads.ts";
import { notEmpty } from "../flags.ts";
import { personFilter } from "../people.ts";
import { type ReportFlags, withReportFlags } from "../reports.ts";
import { count, print, printJson, progress } from "../terminal.ts";

const GROUPINGS: (Dimension | "day")[] = ["person", "environment", "model", "task", "day"];

type Flags = ReportFlags & { by: Dimension | "day"; env?: string; model?: string; task?: string };

async function usage(flags: Flags): Promise<void> {
  const { by, from, to, model, task } = flags;
  const edge = await connect();
  const filter = { from, to, model, task, environment: flags.env, person: await personFilter(edge, flags.person) };
  if (flags.csv)
    return printDownload(await edge.call("GET /teams/:team/usage.csv", { team: edge.team, query: filter }));
  const query = { ...filter, by: by === "day" ? undefined : by };
  const report = await edge.call("GET /teams/:team/usage", { team: edge.team, query });
  if (flags.json) return printJson(report);
  const period = `${report.from} to ${report.to}`;
  if (report.total.requests === 0) return progress(`Nothing was used from ${period}.`);
  progress(`Tokens from ${period}, by UTC, at today's prices:`);
  print(usageTable(report, by));
  const { unpricedTokens } = report.total;
  if (unpricedTokens > 0) progress(`${count(unpricedTokens)} tokens have no price. See: slipway price set --help`);
}

export function addUsageCommand(program: Command): void {
  const command = program
    .command("usage")
    .description("show what models have used, by default this month; a member sees only their own")
    .addOption(new Option("--by <what>", "what a row is").choices(GROUPINGS).default("person"))
    .option("--env <name>", "only in this environment", notEmpty)
    .option("-m, --model <model>", "only of this model", notEmpty)
    .option("--task <task>", "only in this task", notEmpty);
  withReportFlags(command, "by").action(usage);
}
