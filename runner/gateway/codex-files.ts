import fs from "node:fs/promises";
import { evaluate, parse as parseJson } from "@humanwhocodes/momoa";
import { parse as parseToml, TomlError } from "smol-toml";
import type { z } from "zod";
import { SlipwayError } from "../../protocol/errors.ts";
import { codeOf } from "../egress/connect-failure.ts";

// These files hold keys, and parsers quote what they fail on. No message here passes on a parser's words.

export function unusable(reason: string): SlipwayError {
  return new SlipwayError(
    "invalid_request",
    reason,
    "Correct the Codex set-up, or enter a base URL and an API key instead.",
  );
}

/** Undefined if the file does not exist. */
export async function readToml<T>(file: string, shape: z.ZodType<T>): Promise<T | undefined> {
  const text = await readText(file);
  if (text === undefined) return undefined;
  try {
    return checked(file, shape, parseToml(text, { integersAsBigInt: "asNeeded" }));
  } catch (error) {
    throw error instanceof TomlError ? unusable(`${file} is not valid TOML at line ${error.line}.`) : error;
  }
}

/** Undefined if the file does not exist or is empty. */
export async function readJson<T>(file: string, shape: z.ZodType<T>): Promise<T | undefined> {
  const text = await readText(file);
  if (!text?.trim()) return undefined;
  try {
    // JSON.parse does not always say where it failed.
    return checked(file, shape, evaluate(parseJson(text)));
  } catch (error) {
    throw error instanceof Error && "line" in error
      ? unusable(`${file} is not valid JSON at line ${error.line}.`)
      : error;
  }
}

async function readText(file: string): Promise<string | undefined> {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await fs.readFile(file));
  } catch (error) {
    const code = codeOf(error);
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw unusable(
      code === "ERR_ENCODING_INVALID_ENCODED_DATA"
        ? `${file} is not saved as UTF-8.`
        : `${file} cannot be read (${code}).`,
    );
  }
}

function checked<T>(file: string, shape: z.ZodType<T>, value: unknown): T {
  const parsed = shape.safeParse(value);
  if (parsed.success) return parsed.data;
  throw unusable(`In ${file}, ${parsed.error.issues[0]?.path.join(".") || "the content"} has the wrong type.`);
}
