import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { readJson, writePrivateJson } from "./private-file.ts";

const REMEMBERED = 20;

function xdgDirectory(variable: string, fallback: string): string {
  const value = process.env[variable];
  return path.join(value && path.isAbsolute(value) ? value : path.join(os.homedir(), fallback), "slipway");
}

export const defaultDataDirectory = (): string => xdgDirectory("XDG_DATA_HOME", ".local/share");
export const stateDirectory = (): string => xdgDirectory("XDG_STATE_HOME", ".local/state");
export const configFileIn = (data: string): string => path.join(data, "cli.json");
export const lockFileIn = (data: string): string => path.join(data, "lock");

export const defaultLoginFile = (): string => path.join(stateDirectory(), "login.json");

const listFile = (): string => path.join(stateDirectory(), "installs.json");
const choiceFile = (): string => path.join(stateDirectory(), "choice.json");

/** Which of the two this user chose last. `teams` has the team chosen in each install, by that install's first. */
type Choice = { last: "install" | "login"; teams: Record<string, string> };

export function readChoice(): Choice {
  const { last, teams }: Record<string, unknown> = Object(readJson(choiceFile()));
  return { last: last === "login" ? last : "install", teams: Object(teams) };
}

export function choose(change: Partial<Choice>): void {
  writePrivateJson(choiceFile(), { ...readChoice(), ...change });
}

/** Data directories that still exist, the last started first. */
function rememberedInstalls(): string[] {
  const list = readJson(listFile());
  return Array.isArray(list) ? list.map(String).filter((data) => fs.existsSync(configFileIn(data))) : [];
}

export function rememberInstall(data: string): void {
  writePrivateJson(listFile(), [...new Set([data, ...rememberedInstalls()])].slice(0, REMEMBERED));
  if (readChoice().last === "login") choose({ last: "install" });
}

/** The process that wrote the lock file, if it lives. That is a hint for people: the kernel keeps the lock itself. */
export function processOf(data: string): number | undefined {
  const pid = readJson(lockFileIn(data));
  return typeof pid === "number" && fs.existsSync(`/proc/${pid}`) ? pid : undefined;
}

/** The data directory that a command means when it is given none: a running install, else the last one started. */
export function localInstall(): string {
  const candidates = [...rememberedInstalls(), defaultDataDirectory()];
  return candidates.find(processOf) ?? candidates[0] ?? defaultDataDirectory();
}
