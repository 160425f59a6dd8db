import { z } from "zod";
import { Check } from "./checks.ts";
import { limits } from "./limits.ts";
import { NetworkLog } from "./network.ts";
import { Count } from "./values.ts";

const Line = z.string().max(1000);
const rows = <Row extends z.ZodType>(row: Row): z.ZodArray<Row> => z.array(row).max(limits.reportRows);

/** What a build did, as far as it got. */
export const BuildReport = z.object({
  runtimes: rows(z.object({ name: Line, version: Line })).describe("Those on PATH when setup had ended."),
  commands: rows(
    z.object({ line: Count, command: Line, exitCode: z.number().int().nullable(), durationMs: Count }),
  ).describe("The lines of the setup script that ran. One that ran often has its total time and its last status."),
  checks: z.array(Check).max(limits.checks),
  hosts: NetworkLog,
  changedFiles: rows(Line).describe("Tracked files that setup changed."),
  unfinished: rows(Line),
});
export type BuildReport = z.infer<typeof BuildReport>;
