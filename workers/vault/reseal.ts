import { sql } from "drizzle-orm";
import { automations } from "../automations/tables.ts";
import { type Bindings, database } from "../bindings.ts";
import { extensions } from "../extensions/tables.ts";
import { forges, gitHubApps } from "../forges/tables.ts";
import { imageSettings } from "../image-generation/tables.ts";
import { linearConnections } from "../linear/tables.ts";
import { modelConnections } from "../models/tables.ts";
import { pushKeys } from "../push/tables.ts";
import { providers } from "../sign-in/tables.ts";
import { storedValues } from "../values/tables.ts";
import { webhooks } from "../webhooks/tables.ts";
import { newestHeader, sealAnew } from "./vault.ts";

/** Every column that holds something sealed. */
const SEALED = [
  automations.sealedSecret,
  extensions.sealedSecret,
  forges.sealedToken,
  gitHubApps.sealedSecrets,
  imageSettings.sealedKey,
  linearConnections.sealedClientSecret,
  linearConnections.sealedToken,
  linearConnections.sealedWebhookSecret,
  modelConnections.sealedKey,
  modelConnections.sealedRefreshToken,
  providers.sealedSecret,
  pushKeys.sealedPrivateKey,
  storedValues.sealedValue,
  webhooks.sealedSecret,
  webhooks.sealedFormerSecret,
];

const AT_ONCE = 100;

/** Brings some of each column under the newest key. What no key opens is left, and counted. */
export async function reseal(env: Bindings): Promise<{ resealed: number; left: number }> {
  const db = database(env);
  const header = await newestHeader(env);
  let [resealed, left] = [0, 0];
  for (const column of SEALED) {
    const isOld = sql`substr(${column}, 1, ${header.length}) != ${header}`;
    const rows = await db.all<{ row: number; sealed: string }>(
      sql`select rowid as row, ${column} as sealed from ${column.table} where ${isOld} order by random() limit ${AT_ONCE}`,
    );
    for (const { row, sealed } of rows) {
      const fresh = await sealAnew(env, sealed);
      if (!fresh) continue;
      // A secret that has been replaced meanwhile stays as it is.
      await db.run(
        sql`update ${column.table} set ${sql.identifier(column.name)} = ${fresh} where rowid = ${row} and ${column} = ${sealed}`,
      );
      resealed += 1;
    }
    left += await db.$count(column.table, isOld);
  }
  return { resealed, left };
}
