import type { Bindings } from "../bindings.ts";
import { ledgerObject, teamObject } from "../objects/names.ts";

/** Limits, prices or connections have changed. Running turns and open pages take that up. */
export async function termsChanged(env: Bindings, team: string): Promise<void> {
  await Promise.all([ledgerObject(env, team).reconsider(), teamObject(env, team).changed()]);
}

/** One person, or anybody, may have lost a right. Resolves when the sockets that they had under it are closed. */
export async function accessChanged(env: Bindings, team: string, person?: string): Promise<void> {
  await teamObject(env, team).review(person);
  await Promise.all([termsChanged(env, team), teamObject(env, team).provisionsChanged()]);
}
