import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { z } from "zod";
import type { Client } from "../../protocol/client.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import { readJson, writePrivateJson } from "../private-file.ts";
import { progress } from "../terminal.ts";

/** A key may be a list, the newest first. */
const Secrets = z.object({
  SESSION_KEY: z.string(),
  VAULT_KEY: z.string(),
  INSTALLER_TOKEN: z.string(),
  rotatedAt: z.number().optional(),
});
export type Secrets = z.infer<typeof Secrets>;

const fileIn = (data: string): string => path.join(data, "secrets.json");
const newKey = (): string => randomBytes(32).toString("base64url");
const newest = (list: string): string => list.split(",")[0] ?? list;

/** The Worker's secrets, made at the first start. New ones could not open what the old ones sealed. */
export function loadSecrets(data: string, edgeDirectory: string): Secrets {
  const file = fileIn(data);
  if (!fs.existsSync(file) && !fs.existsSync(edgeDirectory))
    writePrivateJson(file, { SESSION_KEY: newKey(), VAULT_KEY: newKey(), INSTALLER_TOKEN: newKey() });
  const { data: secrets } = Secrets.safeParse(readJson(file));
  if (secrets) return secrets;
  const message = `${file} is missing or damaged, and the stored model keys cannot be opened without it.`;
  throw new SlipwayError("start_failed", message, "Restore it from a backup, or start with a new --data directory.");
}

/** The old keys stay behind the new ones until nothing needs them. */
export function rotateSecrets(data: string, { SESSION_KEY, VAULT_KEY }: Secrets): Secrets {
  const rotated = {
    SESSION_KEY: `${newKey()},${SESSION_KEY}`,
    VAULT_KEY: `${newKey()},${VAULT_KEY}`,
    INSTALLER_TOKEN: newKey(),
    rotatedAt: Date.now(),
  };
  writePrivateJson(fileIn(data), rotated);
  return rotated;
}

/** Seals the vault under its newest key, and drops the older keys that no secret and no session can still need. */
export async function retireOldKeys(data: string, secrets: Secrets, client: Client): Promise<void> {
  const kept = { ...secrets };
  if (Date.now() - (secrets.rotatedAt ?? Date.now()) > limits.sessionMs) kept.SESSION_KEY = newest(secrets.SESSION_KEY);
  if (secrets.VAULT_KEY.includes(",")) {
    let step = await client.call("POST /operator/vault/reseal", {});
    while (step.left > 0 && step.resealed > 0) step = await client.call("POST /operator/vault/reseal", {});
    if (step.left === 0) kept.VAULT_KEY = newest(secrets.VAULT_KEY);
    progress(
      step.left === 0
        ? "The vault is now under its new key."
        : `No key opens ${step.left} stored secrets, so the old keys are kept.`,
    );
  }
  if (JSON.stringify(kept) !== JSON.stringify(secrets)) writePrivateJson(fileIn(data), kept);
}
