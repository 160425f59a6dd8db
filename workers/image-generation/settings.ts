import { eq } from "drizzle-orm";
import { SlipwayError } from "../../protocol/errors.ts";
import type { ImageSettings, ImageSettingsChange } from "../../protocol/image-generation.ts";
import { type Bindings, database } from "../bindings.ts";
import { connectionsFor, endingOf, ofTeam } from "../models/connections.ts";
import { choose, type Spender, type Way } from "../models/funding.ts";
import type { ConnectionRow } from "../models/tables.ts";
import { seal } from "../vault/vault.ts";
import { type ImageSettingsRow, imageSettings } from "./tables.ts";

const DEFAULTS: Omit<ImageSettingsRow, "team"> = {
  version: 0,
  enabled: false,
  source: "codex",
  model: "gpt-image-1",
  quality: "auto",
  size: "auto",
  baseUrl: "https://api.openai.com/v1",
  sealedKey: null,
  keyEnding: null,
  trusted: false,
};

const editConflict = (): SlipwayError =>
  new SlipwayError("edit_conflict", "Somebody has changed image generation meanwhile.", "Look at it, and save again.");

export async function readImageSettings(env: Bindings, team: string): Promise<ImageSettingsRow> {
  const row = await database(env).select().from(imageSettings).where(eq(imageSettings.team, team)).get();
  return row ?? { ...DEFAULTS, team };
}

export async function changed(
  env: Bindings,
  before: ImageSettingsRow,
  { apiKey, version: _, ...change }: ImageSettingsChange,
  isOperator: boolean,
): Promise<ImageSettingsRow> {
  const after = { ...before, ...change };
  if (apiKey)
    return {
      ...after,
      sealedKey: await seal(env, before.team, apiKey),
      keyEnding: endingOf(apiKey),
      trusted: isOperator,
    };
  const isMoved = after.baseUrl !== before.baseUrl;
  if (isMoved && before.sealedKey !== null)
    throw new SlipwayError("invalid_request", "A saved key does not go to a new base URL.", "Give the API key again.");
  if (after.enabled && after.source === "separate" && after.sealedKey === null)
    throw new SlipwayError("invalid_request", "The separate Images API has no key.", "Give its API key.");
  return after;
}

/** `row` has the version that it was made from. */
export async function storeImageSettings(
  env: Bindings,
  row: ImageSettingsRow,
  expected = row.version,
): Promise<ImageSettingsRow> {
  if (expected !== row.version) throw editConflict();
  const next = { ...row, version: row.version + 1 };
  const [stored] = await database(env)
    .insert(imageSettings)
    .values(next)
    .onConflictDoUpdate({ target: imageSettings.team, set: next, setWhere: eq(imageSettings.version, row.version) })
    .returning();
  if (!stored) throw editConflict();
  return stored;
}

export async function describeImageSettings(env: Bindings, row: ImageSettingsRow): Promise<ImageSettings> {
  const { team, sealedKey, trusted: _, ...shown } = row;
  const connection = (await connectionsFor(env, ofTeam(team))).find(({ slot }) => slot === row.source);
  const isThere = row.source === "separate" ? sealedKey !== null : connection !== undefined;
  return { ...shown, lack: isThere ? (connection?.kind === "chatgpt" ? "chatgpt" : null) : "noConnection" };
}

/** The connection that makes a person's images. */
export function wayOf(
  { team, source, baseUrl, sealedKey, trusted }: ImageSettingsRow,
  connections: ConnectionRow[],
  spender: Pick<Spender, "by" | "isPrivate" | "isJoint">,
): Way {
  const hint = "An admin can give image generation an API key of its own, under Settings.";
  if (source === "separate") {
    if (sealedKey === null) throw new SlipwayError("model_missing", "The separate Images API has no key.", hint);
    return { team, person: "", kind: "responses", baseUrl, model: null, sealedKey, accountId: null, trusted };
  }
  const connection = choose(team, connections, spender, source);
  if (connection.kind === "chatgpt")
    throw new SlipwayError("model_missing", "A ChatGPT sign-in has no Images API.", hint);
  return connection;
}
