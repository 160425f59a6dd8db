import { SlipwayError } from "../../protocol/errors.ts";
import type { Bindings } from "../bindings.ts";
import type { ForgeClient } from "../forges/forge.ts";
import { clientOf, hostOf, readForges, siteOf } from "../forges/store.ts";

/** A repository on a forge, and the means to call that. */
export type Place = { client: ForgeClient; site: string; name: string; url: string };

export async function placeOf(env: Bindings, team: string, url: string): Promise<Place> {
  const hosted = hostOf(await readForges(env, team), url);
  if (!hosted)
    throw new SlipwayError("not_found", `The team has no connection that serves ${url}.`, "Connect its forge.");
  const { forge, repository } = hosted;
  return { client: await clientOf(env, forge, { repository }), site: siteOf(forge.url), name: repository, url };
}
