import fs from "node:fs";
import { SlipwayError } from "../protocol/errors.ts";
import { configFileIn, localInstall } from "./installs.ts";
import { readJson } from "./private-file.ts";

/** cli.json. It is checked by hand, because loading zod would double the time that a command takes to start. */
export type Config = { url: string; token: string; team: string };

export function readConfig(file: string): Config | undefined {
  const { url, token, team }: Record<string, unknown> = Object(readJson(file));
  if (typeof url !== "string" || typeof token !== "string" || typeof team !== "string") return undefined;
  return URL.canParse(url) ? { url, token, team } : undefined;
}

export function findConfig(data?: string): Config {
  const named = data ? configFileIn(data) : process.env.SLIPWAY_CONFIG;
  const file = named || configFileIn(localInstall());
  const config = readConfig(file);
  if (config) return config;
  if (fs.existsSync(file)) {
    const message = `${file} cannot be read as JSON with "url", "token" and "team".`;
    throw new SlipwayError("unauthenticated", message, "Start Slipway again, which writes it anew.");
  }
  throw new SlipwayError(
    "unauthenticated",
    named ? `${file} does not exist.` : "No Slipway has been started by this user.",
    "Start one with `npm start`, or set SLIPWAY_CONFIG to the cli.json in its data directory.",
  );
}
