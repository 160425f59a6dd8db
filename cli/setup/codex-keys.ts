import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createInterface } from "node:readline";
import { stringify } from "smol-toml";
import type { ExperimentalFeatureListResponse } from "../../protocol/codex/v2/ExperimentalFeatureListResponse.ts";
import { type ConfigKey, isTable, nested, type Table, valueAt } from "../../protocol/config-values.ts";
import { toolEnvironment } from "./tools.ts";

// Codex ships no schema of its configuration. It does report every key, and says what it expected of a wrong value.

const OFFLINE = ["analytics.enabled=false", "features.plugins=false", "features.apps=false"];

const TYPES: [expected: RegExp, type: ConfigKey["type"]][] = [
  [/expected a boolean/, "boolean"],
  [/expected (a nonzero )?[iu](\d+|size)/, "integer"],
  [/expected (a|path) string/, "string"],
  [/expected a sequence/, "list"],
];

type Answer = { result?: unknown; error?: { message: string } };
type Read = (config: Table) => Promise<{ config?: Table; refusal: string }>;

async function describe(read: Read, path: string[], reported: unknown): Promise<ConfigKey[]> {
  const { refusal } = await read(nested(path, 0.5));
  if (refusal.includes("expected struct")) {
    const inner = await describeAll(read, path);
    if (inner.length > 0) return inner;
  }
  const key = { path, ...(reported !== null && !isTable(reported) && { default: reported }) };
  const variants = /unknown variant .*?expected (.*)/.exec((await read(nested(path, "?"))).refusal)?.[1];
  if (variants) return [{ ...key, type: "choice", choices: variants.split("`").filter((_, index) => index % 2) }];
  return [{ ...key, type: TYPES.find(([expected]) => expected.test(refusal))?.[1] ?? "toml" }];
}

async function describeAll(read: Read, path: string[]): Promise<ConfigKey[]> {
  const table = valueAt((await read(nested(path, {}))).config, path);
  const keys: ConfigKey[] = [];
  for (const [name, value] of Object.entries(isTable(table) ? table : {}))
    if (path.length > 0 || name !== "features") keys.push(...(await describe(read, [...path, name], value)));
  return keys;
}

/** Every key of the pinned Codex's configuration, with its type. `home` is an empty directory. */
export async function askCodexForKeys(home: string): Promise<ConfigKey[]> {
  const codex = spawn("codex", [...OFFLINE.flatMap((setting) => ["-c", setting]), "app-server"], {
    cwd: home,
    env: { ...toolEnvironment, CODEX_HOME: home },
    stdio: ["pipe", "pipe", "ignore"],
  });
  const lines = createInterface(codex.stdout)[Symbol.asyncIterator]();
  async function call(method: string, params: object): Promise<Answer> {
    codex.stdin.write(`${JSON.stringify({ id: 1, method, params })}\n`);
    for (;;) {
      const message = JSON.parse((await lines.next()).value ?? "");
      if (message.id === 1) return message;
    }
  }
  const read: Read = async (config) => {
    fs.writeFileSync(`${home}/config.toml`, stringify(config));
    const { result, error } = await call("config/read", {});
    return { ...(result as { config: Table } | undefined), refusal: error?.message ?? "" };
  };

  await call("initialize", { clientInfo: { name: "slipway", version: "0" }, capabilities: { experimentalApi: true } });
  const { data } = (await call("experimentalFeature/list", { limit: 1000 })).result as ExperimentalFeatureListResponse;
  const features = data
    .filter(({ stage }) => stage !== "removed")
    .map(
      ({ name, stage, description, defaultEnabled }): ConfigKey => ({
        path: ["features", name],
        default: defaultEnabled,
        type: "boolean",
        stage,
        ...(description && { description }),
      }),
    );
  const keys = [...(await describeAll(read, [])), ...features];
  codex.stdin.end();
  await once(codex, "close");
  return keys.toSorted((one, other) => (one.path.join(".") < other.path.join(".") ? -1 : 1));
}
