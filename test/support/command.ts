import path from "node:path";
import { inCheckout } from "../../cli/checkout.ts";
import { type Input, Program } from "./processes.ts";
import { scratchDirectory } from "./scratch.ts";

export const SLIPWAY_BIN = inCheckout("cli/slipway.js");

export type CommandOptions = {
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  input?: Input;
  detached?: boolean;
  prefix?: string[];
};

/** The variables of a user who has a new home, and none of the developer's keys or settings. */
export function newUserEnvironment(home: string = scratchDirectory()): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(OPENAI_|SLIPWAY_|XDG_|NODE_ENV$)/.test(name));
  return { ...Object.fromEntries(inherited), HOME: home, CODEX_HOME: path.join(home, ".codex") };
}

/** Starts `slipway` as a new user, unless `env` is given. */
export function launchSlipway(args: string[], options: CommandOptions = {}): Program {
  const [command = process.execPath, ...rest] = [...(options.prefix ?? []), process.execPath];
  return new Program(command, [...rest, SLIPWAY_BIN, ...args], {
    ...options,
    env: options.env ?? newUserEnvironment(),
  });
}
