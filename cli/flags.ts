import fs from "node:fs";
import path from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { parseDotenv } from "../protocol/dotenv.ts";
import { messageOf, problemOf, SlipwayError } from "../protocol/errors.ts";
import { parseHostPattern, parseHostRule } from "../protocol/hosts.ts";
import { parseImage } from "../protocol/images.ts";
import { parseSize } from "../protocol/sizes.ts";

// Parsers of flag values. What they throw is wrong usage.

export const JSON_FLAG = ["--json", "print JSON"] as const;
export type JsonFlag = { json?: boolean };

export function wrongUsage(message: string, hint: string): SlipwayError {
  return new SlipwayError("invalid_request", message, hint);
}

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  const range = most === Number.MAX_SAFE_INTEGER ? `${least} or more` : `from ${least} to ${most}`;
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number, ${range}.`);
  };
}

/** The word `none` stands for no bound. Commander would turn a parser's null into an empty string. */
export function orNone(parse: (text: string) => number): (text: string) => number | "none" {
  return (text) => (text === "none" ? text : parse(text));
}

export const nullIfNone = <Value>(value: Value | "none"): Value | null => (value === "none" ? null : value);

export function dollars(text: string): number {
  if (/^\$?\d*\.?\d+$/.test(text)) return Number(text.replace("$", ""));
  throw new InvalidArgumentError("Give an amount of dollars, such as 200 or 1.25.");
}

const SECONDS_IN: Record<string, number> = { "": 1, s: 1, m: 60, h: 3600 };

export function seconds(most: number, least = 1): (text: string) => number {
  return (text) => {
    const [, count, unit = ""] = text.match(/^(\d+)([smh]?)$/) ?? [];
    const total = Number(count) * (SECONDS_IN[unit] ?? 1);
    if (total >= least && total <= most) return total;
    throw new InvalidArgumentError(
      `Give a time such as 90s, 30m or 2h, from ${least}s to ${most % 3600 === 0 ? `${most / 3600}h` : `${most / 60}m`}.`,
    );
  };
}

/** In bytes. */
export function size(text: string): number {
  const bytes = parseSize(text);
  if (bytes === "noUnit")
    throw new InvalidArgumentError(`It needs a unit, such as ${text.trim()}M or ${text.trim()}G.`);
  if (bytes === "unreadable") throw new InvalidArgumentError("Give a size such as 512M, 4G or 1.5GiB.");
  return bytes;
}

export function cpuCount(text: string): number {
  if (/^\d*\.?\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a number of processors, such as 2 or 0.5.");
}

export function commitId(text: string): string {
  if (/^([0-9a-f]{40}|[0-9a-f]{64})$/i.test(text)) return text.toLowerCase();
  throw new InvalidArgumentError("Give a commit's full id, as `git rev-parse` prints it.");
}

export function imageName(text: string): string {
  if (parseImage(text.trim())) return text.trim();
  throw new InvalidArgumentError("Give an OCI image, such as debian:bookworm or ghcr.io/acme/tools:3.");
}

/** `Date` takes 30 February for a day in March. */
const isDay = (text: string): boolean => new Date(text).toJSON()?.slice(0, 10) === text;

export function calendarDay(text: string): string {
  if (isDay(text)) return text;
  throw new InvalidArgumentError("Give a date such as 2026-03-31.");
}

/** A time ago, or an ISO date. A date without a zone is local, which `Date` would not assume of a day alone. */
export function pastTime(text: string): number {
  const [, count, unit = ""] = text.match(/^(\d{1,6})([smhd])$/) ?? [];
  if (count) return Date.now() - Number(count) * (SECONDS_IN[unit] ?? 24 * 3600) * 1000;
  const [, day = "", time = "T00:00"] = text.match(/^(\d{4}-\d\d-\d\d)([T ].+)?$/) ?? [];
  const parsed = Date.parse(day + time);
  if (!Number.isNaN(parsed) && isDay(day)) return parsed;
  throw new InvalidArgumentError("Give a time ago such as 30m, 12h or 7d, or a date such as 2026-03-31.");
}

/** `earlier` is false after the flag's `--no-` form. */
export function repeatable<Value>(
  parse: (text: string) => Value,
): (text: string, earlier?: Value[] | false) => Value[] {
  return (text, earlier) => [...(earlier || []), parse(text)];
}

/** Like `repeatable`, and one value may list several, as a variable has to. */
export function commaList<Value>(parse: (text: string) => Value): (text: string, earlier?: Value[] | false) => Value[] {
  return (text, earlier) => [...(earlier || []), ...text.split(",").map((part) => parse(part.trim()))];
}

/** An unset shell variable must not come to mean the current directory, or every address. */
export function notEmpty(text: string): string {
  if (text.trim() !== "") return text;
  throw new InvalidArgumentError("It is empty.");
}

export function absolutePath(text: string): string {
  return path.resolve(notEmpty(text));
}

export function hostRule(text: string): string {
  if (parseHostRule(text.trim())) return text.trim();
  throw new InvalidArgumentError("Give HOST or HOST:PORT, such as packages.example.com, with no scheme or path.");
}

export function hostPattern(text: string): string {
  if (parseHostPattern(text.trim())) return text.trim();
  throw new InvalidArgumentError(
    "Give HOST or HOST:PORT, such as packages.example.com or *.example.com, with no scheme or path.",
  );
}

export function domainName(text: string): string {
  const { host = "", port } = parseHostRule(text.trim().replace(/^\*\./, "")) ?? {};
  if (/[a-z][^.:]*$/.test(host) && !host.includes(":") && port === undefined) return host;
  throw new InvalidArgumentError("Give a domain with no scheme or port, such as previews.example.net.");
}

export function webOrigin(text: string): string {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw new InvalidArgumentError("Give an http or https address with no path, such as https://slipway.example.com.");
}

export function assignment(text: string): [name: string, value: string] {
  const equals = text.indexOf("=");
  if (equals > 0) return [text.slice(0, equals), text.slice(equals + 1)];
  throw new InvalidArgumentError("Give KEY=VALUE.");
}

/** Reads the file, or for `-` standard input. Bytes that are not UTF-8 are refused, since replacing them would change what a script does. */
export function textFile(file: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(fs.readFileSync(file === "-" ? 0 : file));
  } catch (error) {
    throw new InvalidArgumentError(`It cannot be read as UTF-8 text (${messageOf(error)}).`);
  }
}

export function dotenvFile(file: string): [name: string, value: string][] {
  const text = textFile(file);
  try {
    return Object.entries(parseDotenv(text));
  } catch (error) {
    const { message, hint } = problemOf(error);
    throw new InvalidArgumentError(`${message} ${hint}`);
  }
}

/** As in Git, an address has a colon before its first slash. Anything else is a path, and becomes absolute. */
export function repository(text: string): string {
  const given = notEmpty(text).trim();
  if (/^[^/]+:/.test(given)) return given;
  if (/^[\w-]+(\.[\w-]+)+\/./.test(given) && !fs.existsSync(given)) {
    throw new InvalidArgumentError(`There is no such directory. For a remote repository, give https://${given}.`);
  }
  return path.resolve(given);
}

/** Adds a command whose first argument is a task. */
export function taskCommand(parent: Command, name: string): Command {
  return parent.command(name).argument("<task>", "the task's id", notEmpty);
}

/** Adds a command whose first argument is an environment. */
export function environmentCommand(parent: Command, name: string): Command {
  return parent.command(name).argument("<name>", "the environment's name", notEmpty);
}

/** Adds a command whose first argument is a chat. */
export function chatCommand(parent: Command, name: string): Command {
  return parent.command(name).argument("<chat>", "the chat's id", notEmpty);
}
