import { expect, test } from "vitest";
import { scratchDirectory } from "../egress/loopback.fixture.ts";
import { describeLocalCodex, readLocalCodex } from "./local-codex.ts";

const KEY = "sk-very-secret";
const auth = { "auth.json": JSON.stringify({ OPENAI_API_KEY: KEY }) };
const corp = (lines: string): string =>
  `model_provider = "corp"\n[model_providers.corp]\nbase_url = "https://corp.example/v1/"\n${lines}`;
const openai = { baseUrl: "https://api.openai.com/v1", model: null };
const atCorp = { baseUrl: "https://corp.example/v1", model: null };

test.each<[string, Record<string, string>, object]>([
  ["a key alone", auth, openai],
  ["a file saved on Windows", { ...auth, "config.toml": '\uFEFFmodel = "m"\r\n' }, { ...openai, model: "m" }],
  ["openai_base_url", { ...auth, "config.toml": 'openai_base_url = "https://corp.example/v1"' }, atCorp],
  ["env_key", { "config.toml": corp('env_key = "CORP_KEY"\nhttp_headers = {}') }, atCorp],
  ["a bearer token", { "config.toml": corp(`experimental_bearer_token = "${KEY}"`) }, atCorp],
  ["a provider that takes the sign-in", { ...auth, "config.toml": corp("requires_openai_auth = true") }, atCorp],
  [
    "a profile table",
    { ...auth, "config.toml": 'model = "a"\nprofile = "p"\n[profiles.p]\nmodel = "b"' },
    { ...openai, model: "b" },
  ],
  ["a profile file", { "config.toml": 'profile = "p"', "p.config.toml": corp('env_key = "CORP_KEY"') }, atCorp],
])("reads %s, and describes it without the key", async (_name, files, expected) => {
  const home = scratchDirectory(files);
  expect(await readLocalCodex(home, { CORP_KEY: KEY })).toEqual({ ...expected, kind: "responses", apiKey: KEY });
  expect(await describeLocalCodex(home, { CORP_KEY: KEY })).toEqual({ status: "usable", path: home, ...expected });
});

test.each<[RegExp, Record<string, string | Uint8Array>]>([
  [/signed in with ChatGPT/, { "auth.json": '{"OPENAI_API_KEY": null, "tokens": {}}' }],
  [/keyring/, { ...auth, "config.toml": 'cli_auth_credentials_store = "keyring"' }],
  [/not signed in/, { "config.toml": "" }],
  [/variable CORP_KEY, which was not set/, { "config.toml": corp('env_key = "CORP_KEY"') }],
  [/variable that env_key names/, { "config.toml": corp(`env_key = "${KEY}"`) }],
  [/has no key/, { ...auth, "config.toml": corp("") }],
  [/needs query_params/, { "config.toml": corp('query_params = { api-version = "1" }') }],
  [/wire_api/, { "config.toml": corp('wire_api = "chat"') }],
  [/provider "ollama"/, { "config.toml": 'model_provider = "ollama"' }],
  [/profile "gone"/, { "config.toml": 'profile = "gone"' }],
  [
    /base URL must not contain credentials/,
    { ...auth, "config.toml": `openai_base_url = "https://me:${KEY}@corp.example"` },
  ],
  [/config.toml is not valid TOML at line 4/, { "config.toml": corp(`experimental_bearer_token = ${KEY}`) }],
  [/auth.json is not valid JSON at line 2/, { "auth.json": `{\n"OPENAI_API_KEY": ${KEY}\n}` }],
  [/config.toml, model has the wrong type/, { "config.toml": "model = 5" }],
  [/config.toml is not saved as UTF-8/, { "config.toml": Buffer.from("\uFEFFmodel = 'm'", "utf16le") }],
])("is unusable, and quotes no key: %s", async (reason, files) => {
  const home = scratchDirectory(files);
  const described = await describeLocalCodex(home, {});
  expect(described).toEqual({ status: "unusable", path: home, reason: expect.stringMatching(reason) });
  expect(JSON.stringify(described)).not.toContain("secret");
  await expect(readLocalCodex(home, {})).rejects.toMatchObject({ code: "invalid_request" });
});

test("a home that does not exist is absent", async () => {
  expect(await describeLocalCodex(`${scratchDirectory()}/.codex`, {})).toEqual({ status: "absent" });
});
