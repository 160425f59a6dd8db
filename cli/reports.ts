import { type Command, Option } from "commander";
import { calendarDay, JSON_FLAG, type JsonFlag, notEmpty } from "./flags.ts";
import { PERSON_HELP } from "./people.ts";

export type ReportFlags = JsonFlag & { from?: string; to?: string; person?: string; csv?: boolean };

/** What usage and the audit log have in common. `shaping` is the flag that CSV, which has everything, has no use for. */
export function withReportFlags(command: Command, shaping: string): Command {
  return command
    .option("--from <day>", "the first day, in UTC, such as 2026-03-01", calendarDay)
    .option("--to <day>", "the last day", calendarDay)
    .option("--person <person>", `only this person's: ${PERSON_HELP}`, notEmpty)
    .addOption(new Option("--csv", "print all that matches, as CSV").conflicts(["json", shaping]))
    .option(...JSON_FLAG);
}
