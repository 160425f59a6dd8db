import { parse, TomlError } from "smol-toml";
import type { Table } from "./config-values.ts";
import { SlipwayError } from "./errors.ts";
import { asUnixText } from "./unix-text.ts";

export function readToml(text: string): Table {
  try {
    // Its tables have no prototype, and such an object cannot be sent to a Durable Object.
    return structuredClone(parse(asUnixText(text)));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    const hint = text.includes("\0") ? "Save it as UTF-8." : "Correct it and try again; nothing was changed.";
    throw new SlipwayError("invalid_request", `The file is not TOML at line ${error.line}: ${cause}.`, hint);
  }
}
