import fs from "node:fs";
import path from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Table } from "../../protocol/config-values.ts";
import { messageOf } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { NewTurnOptions } from "../../protocol/turn-options.ts";
import { absolutePath, seconds, textFile } from "../flags.ts";
import type { SettingsFlags } from "../settings-flags.ts";
import { JSON_LINES_FLAG } from "./report.ts";

/** How one run of `exec` is bounded, and where its result goes. */
export type RunFlags = {
  json?: boolean;
  outputSchema?: Table;
  outputLastMessage?: string;
  timeout?: number;
  attended?: boolean;
  detach?: boolean;
  requireChecks?: boolean;
};

function schemaFile(file: string): Table {
  const text = textFile(file);
  try {
    const schema = JSON.parse(text);
    if (schema?.constructor !== Object) throw new Error("it is not an object");
    return schema;
  } catch (error) {
    throw new InvalidArgumentError(`It is not a JSON Schema (${messageOf(error)}).`);
  }
}

/** Found out now, and not after the work. */
function writableFile(text: string): string {
  const file = absolutePath(text);
  try {
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    if (stats?.isDirectory()) throw new Error("it is a directory");
    fs.accessSync(stats ? file : path.dirname(file), fs.constants.W_OK);
    return file;
  } catch (error) {
    throw new InvalidArgumentError(`It cannot be written (${messageOf(error)}).`);
  }
}

export function withRunFlags(command: Command): Command {
  const detach = new Option("--detach", "print the task's id, and do not wait");
  return command
    .option(...JSON_LINES_FLAG)
    .option("--output-schema <file>", "a JSON Schema; the turn fails unless the final answer matches", schemaFile)
    .option("-o, --output-last-message <file>", "also write the final answer to this file", writableFile)
    .option("--timeout <time>", "stop the turn after a time such as 90s, 30m or 2h", seconds(limits.timeoutSeconds))
    .option("--require-checks", "end with 1 unless the task's checks pass")
    .option("--attended", "wait for a person when Codex asks; permissions that ask, and --plan, imply it")
    .option("--no-attended", "refuse at once whatever Codex asks")
    .addOption(detach.conflicts(["outputLastMessage", "requireChecks"]));
}

/** Only a flag of Slipway's own says that somebody will answer. To `codex exec`, a policy given by `-c` never did. */
function asksPeople({ permissions, approvalPolicy, plan }: SettingsFlags): boolean {
  if (plan) return true;
  return approvalPolicy ? approvalPolicy !== "never" : permissions !== undefined && permissions !== "full";
}

export function turnOptions(flags: RunFlags & SettingsFlags, config: Table | undefined): NewTurnOptions {
  const { attended = asksPeople(flags), timeout: timeoutSeconds, outputSchema } = flags;
  return { unattended: attended ? undefined : true, timeoutSeconds, outputSchema, config };
}
