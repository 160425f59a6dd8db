import path from "node:path";
import { z } from "zod";
import { SlipwayError } from "../../protocol/errors.ts";
import { type LocalCodex, ResponsesConnection } from "../../protocol/models.ts";
import { readJson, readToml, unusable } from "./codex-files.ts";

const Table = z.record(z.string(), z.unknown());

const ProviderTable = z.looseObject({
  base_url: z.string().optional(),
  env_key: z.string().optional(),
  experimental_bearer_token: z.string().optional(),
  requires_openai_auth: z.boolean().optional(),
  wire_api: z.string().optional(),
});
type ProviderTable = z.infer<typeof ProviderTable>;

const Profile = z.object({
  model: z.string().optional(),
  model_provider: z.string().optional(),
  model_providers: z.record(z.string(), ProviderTable).optional(),
  openai_base_url: z.string().optional(),
  cli_auth_credentials_store: z.string().optional(),
});
type Settings = z.infer<typeof Profile>;

const Config = Profile.extend({ profile: z.string().optional(), profiles: z.record(z.string(), Profile).optional() });

const Auth = z.object({
  OPENAI_API_KEY: z.string().nullish(),
  auth_mode: z.string().nullish(),
  tokens: Table.nullish(),
});

/** A model connection is an address and a bearer key, so a provider that needs one of these would fail without it. */
const NOT_CARRIED = ["query_params", "http_headers", "env_http_headers", "auth", "aws", "gateway_oauth"];

const FIELD_NAMES: Record<string, string> = { baseUrl: "base URL", apiKey: "API key", model: "model name" };

/** What the operator's own Codex set-up offers, without its key. */
export async function describeLocalCodex(codexHome: string, environment: NodeJS.ProcessEnv): Promise<LocalCodex> {
  try {
    const { baseUrl, model } = await readLocalCodex(codexHome, environment);
    return { status: "usable", path: codexHome, baseUrl, model };
  } catch (error) {
    if (!(error instanceof SlipwayError)) throw error;
    return error.code === "not_found"
      ? { status: "absent" }
      : { status: "unusable", path: codexHome, reason: error.message };
  }
}

/** The model connection in a Codex home, such as ~/.codex. */
export async function readLocalCodex(codexHome: string, environment: NodeJS.ProcessEnv): Promise<ResponsesConnection> {
  const settings = await readSettings(codexHome);
  const name = settings?.model_provider ?? "openai";
  const model = settings?.model?.trim() || null;
  if (name === "openai") {
    const baseUrl = settings?.openai_base_url || environment.OPENAI_BASE_URL || undefined;
    return connection({ baseUrl, apiKey: await signInKey(codexHome, settings, environment), model });
  }

  const provider = settings?.model_providers?.[name];
  if (!provider)
    throw unusable(`Codex uses the provider "${name}", which has no [model_providers] table in config.toml.`);
  requireCarried(name, provider);
  const apiKey = ownKey(name, provider, environment) ?? (await signInKey(codexHome, settings, environment));
  return connection({ baseUrl: provider.base_url, apiKey, model });
}

/** config.toml under its selected profile, which is a table in older versions of Codex and a file in newer ones. */
async function readSettings(codexHome: string): Promise<Settings | undefined> {
  const config = await readToml(path.join(codexHome, "config.toml"), Config);
  if (config?.profile === undefined) return config;
  const profileFile = path.join(codexHome, `${path.basename(config.profile)}.config.toml`);
  const profile = config.profiles?.[config.profile] ?? (await readToml(profileFile, Profile));
  if (!profile) throw unusable(`config.toml selects the profile "${config.profile}", which does not exist.`);
  const providers = Object.entries(profile.model_providers ?? {}).map(([name, table]) => [
    name,
    { ...config.model_providers?.[name], ...table },
  ]);
  return { ...config, ...profile, model_providers: { ...config.model_providers, ...Object.fromEntries(providers) } };
}

function requireCarried(name: string, provider: ProviderTable): void {
  if ((provider.wire_api ?? "responses") !== "responses") {
    throw unusable(`The provider "${name}" has a wire_api other than "responses", the only one that Slipway speaks.`);
  }
  const needed = NOT_CARRIED.filter((setting) => Object.keys(provider[setting] ?? {}).length > 0);
  if (needed.length > 0)
    throw unusable(`The provider "${name}" needs ${needed.join(" and ")}, which Slipway cannot carry over.`);
}

/** Undefined if the provider takes Codex's own sign-in, which must never go to one that does not ask for it. */
function ownKey(name: string, provider: ProviderTable, environment: NodeJS.ProcessEnv): string | undefined {
  if (provider.env_key !== undefined) {
    const key = environment[provider.env_key];
    if (key?.trim()) return key;
    // People paste the key itself into env_key.
    const variable = /^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$/.test(provider.env_key) ? provider.env_key : "that env_key names";
    throw unusable(
      `The provider "${name}" takes its key from the variable ${variable}, which was not set when Slipway started.`,
    );
  }
  if (provider.experimental_bearer_token !== undefined) return provider.experimental_bearer_token;
  if (provider.requires_openai_auth) return undefined;
  throw unusable(`The provider "${name}" has no key. If it needs none, enter its base URL with any word as the key.`);
}

async function signInKey(
  codexHome: string,
  settings: Settings | undefined,
  environment: NodeJS.ProcessEnv,
): Promise<string> {
  const store = settings?.cli_auth_credentials_store;
  const auth = store === "keyring" ? undefined : await readJson(path.join(codexHome, "auth.json"), Auth);
  if (auth?.OPENAI_API_KEY?.trim()) return auth.OPENAI_API_KEY;
  if (auth?.tokens || auth?.auth_mode?.startsWith("chatgpt")) {
    throw unusable("Codex is signed in with ChatGPT, and Slipway needs an API key.");
  }
  if (!auth && (store === "keyring" || store === "auto")) {
    throw unusable("Codex keeps its sign-in in the system's keyring, which Slipway does not read.");
  }
  if (!settings && !auth) {
    throw new SlipwayError(
      "not_found",
      `There is no Codex set-up in ${codexHome}.`,
      "Enter a base URL and an API key instead.",
    );
  }
  const key = environment.CODEX_API_KEY || environment.OPENAI_API_KEY;
  if (key) return key;
  throw unusable("Codex is not signed in: auth.json holds no API key.");
}

function connection(found: { baseUrl: string | undefined; apiKey: string; model: string | null }): ResponsesConnection {
  const parsed = ResponsesConnection.safeParse(found);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => `its ${FIELD_NAMES[String(path[0])]} ${message}`);
  throw unusable(`Codex's connection is not valid: ${faults.join("; ")}.`);
}
