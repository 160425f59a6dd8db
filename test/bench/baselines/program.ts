import { type Outcome, Program } from "../../support/processes.ts";

/** Runs a local tool without the developer's own settings. */
export function runProgram(command: string, args: string[], cwd?: string): Promise<Outcome> {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  return new Program(command, args, { cwd, env }).outcome;
}
