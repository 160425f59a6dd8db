import { InvalidArgumentError } from "commander";
import { parseHostRule } from "../protocol/hosts.ts";

// Parsers of flag values. What they throw is wrong usage.

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  const range = most === Number.MAX_SAFE_INTEGER ? `${least} or more` : `from ${least} to ${most}`;
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number, ${range}.`);
  };
}

export function repeatable<Value>(parse: (text: string) => Value): (text: string, earlier?: Value[]) => Value[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}

/** An unset shell variable must not come to mean the current directory, or every address. */
export function notEmpty(text: string): string {
  if (text.trim() !== "") return text;
  throw new InvalidArgumentError("It is empty.");
}

export function hostRule(text: string): string {
  if (parseHostRule(text.trim())) return text.trim();
  throw new InvalidArgumentError("Give HOST or HOST:PORT, such as registry.npmjs.org, with no scheme or path.");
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
