import { and, desc, inArray, lte, max } from "drizzle-orm";
import { merged, type Table } from "../../protocol/config-values.ts";
import type { Configuration } from "../../protocol/configuration.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { readToml } from "../../protocol/toml.ts";
import type { Person } from "../../protocol/values.ts";
import { type Bindings, database } from "../bindings.ts";
import { isOn, ranked, type Shelf } from "../values/shelves.ts";
import { type ConfigurationRow, configurations } from "./tables.ts";

const UNSAVED: Configuration = { toml: "", instructions: "", version: 0, savedBy: null, savedAt: null };

/** Each shelf's newest, or its newest up to an id. Later ones go over earlier ones. */
export async function readConfigurations(
  env: Bindings,
  shelves: Shelf[],
  through = Number.MAX_SAFE_INTEGER,
): Promise<ConfigurationRow[]> {
  const db = database(env);
  const newest = db
    .select({ id: max(configurations.id) })
    .from(configurations)
    .where(and(isOn(configurations, ...shelves), lte(configurations.id, through)))
    .groupBy(configurations.scope);
  return ranked(await db.select().from(configurations).where(inArray(configurations.id, newest)));
}

export const configOf = (rows: ConfigurationRow[]): Table => merged(...rows.map(({ toml }) => readToml(toml)));

/** The newest first. */
export function readVersions(env: Bindings, shelf: Shelf, count: number): Promise<Configuration[]> {
  const { toml, instructions, version, savedBy, savedAt } = configurations;
  return database(env)
    .select({ toml, instructions, version, savedBy, savedAt })
    .from(configurations)
    .where(isOn(configurations, shelf))
    .orderBy(desc(version))
    .limit(count);
}

export const readConfiguration = async (env: Bindings, shelf: Shelf): Promise<Configuration> =>
  (await readVersions(env, shelf, 1))[0] ?? UNSAVED;

export function editConflict({ version, savedBy }: Configuration): SlipwayError {
  return new SlipwayError(
    "edit_conflict",
    `The configuration is at version ${version}${savedBy ? `, which ${savedBy.name} saved` : ""}, and this edit began from another.`,
    "Compare the two, and save on top of that version; nothing was changed.",
  );
}

/** Of two saves on top of one version, the index lets one through. */
export async function saveConfiguration(
  env: Bindings,
  shelf: Shelf,
  { toml, instructions, version }: Pick<Configuration, "toml" | "instructions" | "version">,
  savedBy: Person,
): Promise<Configuration> {
  const saved = { toml, instructions, version: version + 1, savedBy, savedAt: Date.now() };
  const inserted = await database(env)
    .insert(configurations)
    .values({ ...shelf, ...saved })
    .onConflictDoNothing()
    .returning({ id: configurations.id });
  if (inserted.length === 0) throw editConflict(await readConfiguration(env, shelf));
  return saved;
}
