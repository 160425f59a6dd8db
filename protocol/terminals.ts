import { z } from "zod";
import { FilePath } from "./files.ts";
import { limits } from "./limits.ts";
import { Permissions } from "./settings.ts";
import { Id, Person, Time, textWithoutNul } from "./values.ts";
import { Variables } from "./variables.ts";

const Cells = z.number().int().min(1).max(1000);

export const NewTerminal = z.strictObject({
  directory: FilePath.optional().describe("The default is the task's working directory."),
  command: textWithoutNul(limits.checkCharacters)
    .trim()
    .min(1, "is empty")
    .optional()
    .describe("A Bash command line. The default is an interactive shell."),
  variables: Variables.default({}),
  seconds: z.number().int().min(1).max(limits.longestTurnSeconds).optional().describe("A time limit."),
  sandbox: Permissions.shape.sandbox.default("danger-full-access"),
  columns: Cells.default(80),
  rows: Cells.default(24),
});
export type NewTerminal = z.infer<typeof NewTerminal>;

export const TerminalExit = z.object({
  reason: z.enum(["exited", "stopped", "timedOut", "failed"]),
  status: z.number().int().nullable().describe("The program's exit status, if it exited by itself."),
});
export type TerminalExit = z.infer<typeof TerminalExit>;

export const Terminal = z.object({
  id: Id,
  command: z.string().nullable(),
  directory: z.string(),
  sandbox: Permissions.shape.sandbox,
  createdBy: Person,
  createdAt: Time,
  exit: TerminalExit.nullable().describe("Null while it runs."),
});
export type Terminal = z.infer<typeof Terminal>;

export type TerminalRequest =
  | { ask: "startTerminal"; id: string; by: Person; terminal: NewTerminal & { directory: string } }
  | { ask: "attachTerminal" | "stopTerminal" | "closeTerminal"; id: string };

/** A shell in a failed build, which lasts as long as its channel. */
export type ShellRequest = { ask: "openShell"; by: Person };

/** What a client sends on a terminal's socket, besides the bytes that are typed. */
export const TerminalMessage = z.object({ type: z.literal("resize"), columns: Cells, rows: Cells });
export type TerminalMessage = z.infer<typeof TerminalMessage>;

/**
 * `attached` comes first. The next `replayBytes` bytes are earlier output, so queries in them must not be answered.
 * `offset` is how much was printed before those.
 * `exited` comes after the last byte, and then the channel ends.
 */
export type TerminalNotice =
  | { type: "attached"; offset: number; replayBytes: number; columns: number; rows: number }
  | { type: "exited"; exit: TerminalExit };
