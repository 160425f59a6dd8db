import { type Command, Option } from "commander";
import type { AuditFilter } from "../../protocol/audit.ts";
import { connect } from "../connection.ts";
import { auditTable } from "../descriptions/accounting.ts";
import { printDownload } from "../downloads.ts";
import { notEmpty, wholeNumber } from "../flags.ts";
import { readPages } from "../pages.ts";
import { personFilter } from "../people.ts";
import { type ReportFlags, withReportFlags } from "../reports.ts";
import { print, printJson, progress } from "../terminal.ts";

const LARGEST_PAGE = 500;

/** The schema's own list would bring zod with it. */
const CATEGORIES = {
  signIns: true,
  membership: true,
  secrets: true,
  publishing: true,
  approvals: true,
  pushes: true,
  tasks: true,
  settings: true,
} satisfies Record<NonNullable<AuditFilter["category"]>, true>;

async function audit(flags: ReportFlags & Pick<AuditFilter, "category" | "text"> & { limit: number }): Promise<void> {
  const { category, text, from, to, limit } = flags;
  const edge = await connect();
  const filter = { category, text, from, to, person: await personFilter(edge, flags.person) };
  if (flags.csv)
    return printDownload(await edge.call("GET /teams/:team/audit.csv", { team: edge.team, query: filter }));
  const { items: entries, next } = await readPages(limit, LARGEST_PAGE, async (page) => {
    const query = { ...filter, limit: page.limit, before: page.cursor ? Number(page.cursor) : undefined };
    const { entries, next } = await edge.call("GET /teams/:team/audit", { team: edge.team, query });
    return { items: entries, next: next === null ? null : String(next) };
  });
  if (flags.json) return printJson({ entries, next: next === null ? null : Number(next) });
  if (entries.length === 0) return progress("No entry matches.");
  print(auditTable(entries));
  if (next) progress(`These are the ${limit} newest. --limit shows more.`);
}

export function addAuditCommand(program: Command): void {
  const command = program
    .command("audit")
    .description("show the team's audit log, the newest first")
    .addOption(new Option("--category <category>", "only entries of this kind").choices(Object.keys(CATEGORIES)))
    .option("--text <text>", "only those whose subject has this text", notEmpty)
    .option("--limit <n>", "how many to list", wholeNumber(1), 50);
  withReportFlags(command, "limit").action(audit);
}
