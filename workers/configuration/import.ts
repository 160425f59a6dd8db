import type { Files } from "../../protocol/archives.ts";
import { dotted, leavesOf, type Table, valueAt, withValue } from "../../protocol/config-values.ts";
import { ConfigurationChange, type Import } from "../../protocol/configuration.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { HostPattern } from "../../protocol/network.ts";
import { readToml } from "../../protocol/toml.ts";
import { editToml, tomlValue } from "../../protocol/toml-editing.ts";
import { FoundKeys } from "../extensions/keys.ts";
import { announce, type Visit } from "../extensions/places.ts";
import { type Draft, readExtensions, requireRoom, saveExtensions } from "../extensions/store.ts";
import { parse } from "../http/input.ts";
import type { Shelf } from "../values/shelves.ts";
import { openValue, readShelves, saveValues } from "../values/store.ts";
import { type Fault, judgeToml, ownFaults, refusedByCodex, tryOut, unlisted } from "./judging.ts";
import { readLaptop } from "./laptop.ts";
import { readConfiguration, saveConfiguration } from "./store.ts";

/** Codex names one fault at a time, and each costs a sandbox. */
const MOST_TRIALS = 15;

/** What Slipway and Codex take of a laptop's keys. It may have had another version of Codex. */
async function sift({ env, params }: Visit, given: Table, leftOut: Import["leftOut"]): Promise<Table> {
  let config = given;
  const leave = (faults: Fault[]): void => {
    for (const { path, reason } of faults) {
      leftOut.push({ part: dotted(path), reason });
      config = withValue(config, path, undefined);
    }
  };
  leave(ownFaults(config));
  for (let trials = 1; leavesOf(config).length > 0; trials++) {
    // With one key on each line, a line names its key.
    const leaves = leavesOf(config);
    const toml = leaves.map(({ path, value }) => `${dotted(path)} = ${tomlValue(value)}\n`).join("");
    const result = await tryOut(env, params.team, { toml });
    const { fault } = result;
    if (!fault) {
      leave(unlisted(config, result));
      break;
    }
    const isNamed = ({ value }: { value: unknown }): boolean =>
      typeof value === "string" && fault.message.includes(value);
    const culprit = fault.line === null ? leaves.find(isNamed) : leaves[fault.line - 1];
    if (!culprit || trials === MOST_TRIALS) throw refusedByCodex({ ...fault, line: null }, "config.toml");
    leave([{ path: culprit.path, reason: `Codex does not accept it: ${fault.message}` }]);
  }
  return config;
}

function hostsByName(text: string): Map<string, string[]> {
  const pairs = text
    .split(",")
    .filter(Boolean)
    .map((pair) => pair.split("="));
  const groups = Map.groupBy(pairs, ([name = ""]) => name.trim());
  return new Map(
    [...groups].map(([name, own]) => [
      name,
      own.flatMap(([, host]) => (host ? parse(HostPattern, host, `The host of ${name}`) : [])),
    ]),
  );
}

/** Enough to spot a credential that was not recognised, or a file that should stay at home. */
function detailOf({ definition, files }: Draft): string {
  if (definition.kind === "hook") return definition.command;
  if (definition.kind !== "server") return [...(files?.keys() ?? [])].join(", ");
  const { transport } = definition;
  const [start, fields] =
    transport.type === "http"
      ? [[transport.url], transport.headers]
      : [[transport.command, ...transport.args], transport.env];
  return [start.join(" "), ...Object.entries(fields).map(([name, value]) => `${name}=${value}`)].join("\n");
}

/** Lays a laptop's set-up over a shelf's, or for a preview only says what that would do. */
export async function importLaptop(
  visit: Visit,
  shelf: Shelf,
  files: Files,
  { preview, hosts }: { preview: boolean; hosts: string },
): Promise<Import> {
  const { env, caller } = visit;
  const values = await readShelves(env, [shelf]);
  const opened = values.map(
    async (row): Promise<[string, string | undefined]> => [row.name, await openValue(env, row).catch(() => undefined)],
  );
  const keys = new FoundKeys(await Promise.all(opened));
  const { drafts, leftOut, ...laptop } = readLaptop(files, keys);
  const [config, current, known] = await Promise.all([
    sift(visit, laptop.config, leftOut),
    readConfiguration(env, shelf),
    readExtensions(env, [shelf]),
  ]);
  const before = readToml(current.toml);
  const shown = (value: unknown): string | null => (value === undefined ? null : tomlValue(value));
  const changes = leavesOf(config).filter(({ path, value }) => shown(value) !== shown(valueAt(before, path)));
  const added = current.instructions.includes(laptop.instructions) ? null : laptop.instructions;
  const next = parse(ConfigurationChange, {
    version: current.version,
    toml: editToml(current.toml, changes),
    instructions: [current.instructions.trimEnd(), added].filter(Boolean).join("\n\n"),
  });
  const chosen = hostsByName(hosts);
  const secrets = keys.secrets.flatMap((secret) => {
    const same = values.find(({ name }) => name === secret.name);
    return same && same.kind !== "network"
      ? []
      : { ...secret, hosts: chosen.get(secret.name) ?? same?.hosts ?? secret.hosts };
  });
  const stranger = chosen.keys().find((name) => !secrets.some((secret) => secret.name === name));
  if (stranger !== undefined)
    throw new SlipwayError("invalid_request", `No key named ${stranger} was found.`, "Use a name from the preview.");
  requireRoom(known, drafts);

  if (!preview) {
    const { toml = "", instructions = "", version } = next;
    if (changes.length > 0 && current.toml) await judgeToml(env, shelf.team, toml);
    await saveValues(env, shelf, secrets, caller.person);
    if (changes.length > 0 || added)
      await saveConfiguration(env, shelf, { toml, instructions, version }, caller.person);
    await saveExtensions(env, shelf, drafts, caller.person);
    await announce(visit, shelf, "configurationSaved", "imported from a laptop");
  }
  return {
    keys: changes.map(({ path, value }) => ({
      key: dotted(path),
      value: tomlValue(value),
      replaces: shown(valueAt(before, path)),
    })),
    instructions: added,
    extensions: drafts.map((draft) => ({
      kind: draft.definition.kind,
      name: draft.name,
      detail: detailOf(draft),
      replaces: known.some((row) => row.kind === draft.definition.kind && row.name === draft.name),
    })),
    secrets: secrets.map(({ name, foundIn, hosts }) => ({
      name,
      foundIn,
      hosts,
      replaces: values.some((row) => row.name === name),
    })),
    leftOut,
  };
}
