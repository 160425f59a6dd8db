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

const listFile = (): string => path.join(stateDirectory(), "installs.json");

/** Data directories that still exist, the last started first. */
function rememberedInstalls(): string[] {
  const list = readJson(listFile());
  return Array.isArray(list) ? list.map(String).filter((data) => fs.existsSync(configFileIn(data))) : [];
}

export function rememberInstall(data: string): void {
  writePrivateJson(listFile(), [...new Set([data, ...rememberedInstalls()])].slice(0, REMEMBERED));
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
