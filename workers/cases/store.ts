import { and, eq, getTableColumns, type SQL } from "drizzle-orm";
import { type Bindings, database } from "../bindings.ts";
import type { EnvironmentRow } from "../environments/tables.ts";
import { caseBlobKey, casesObject } from "../objects/names.ts";
import { retrying } from "../objects/transient.ts";
import { deleteUnder } from "../tasks/blobs.ts";
import { type CaseRow, cases } from "./tables.ts";

type Home = Pick<EnvironmentRow, "team" | "id">;

const { prompt: _prompt, references: _references, ...listed } = getTableColumns(cases);

export const isCaseOf = ({ team, id }: Home): SQL | undefined => and(eq(cases.team, team), eq(cases.environment, id));

export const isCase = (home: Home, id: string): SQL | undefined => and(isCaseOf(home), eq(cases.id, id));

/** Without the parts that can be a megabyte together. */
export function listCases(env: Bindings, home: Home): Promise<Omit<CaseRow, "prompt" | "references">[]> {
  return database(env).select(listed).from(cases).where(isCaseOf(home)).orderBy(cases.createdAt, cases.id);
}

export function findCase(env: Bindings, home: Home, id: string): Promise<CaseRow | undefined> {
  return database(env).select().from(cases).where(isCase(home, id)).get();
}

export async function deleteCase(env: Bindings, home: Home, id: string): Promise<void> {
  await database(env).delete(cases).where(isCase(home, id));
  await deleteUnder(env, caseBlobKey(home.team, home.id, `${id}/`));
}

/** The environment has been deleted. */
export async function forgetCases(env: Bindings, home: Home): Promise<void> {
  await retrying(() => casesObject(env, home.team, home.id).forget());
  await database(env).delete(cases).where(isCaseOf(home));
  await deleteUnder(env, caseBlobKey(home.team, home.id, ""));
}

/** What a run has to know of the cases before it comes to them. */
export function rosterOf(env: Bindings, home: Home): Promise<Pick<CaseRow, "id" | "name" | "revision">[]> {
  const { id, name, revision, createdAt } = cases;
  return database(env).select({ id, name, revision }).from(cases).where(isCaseOf(home)).orderBy(createdAt, id);
}

/** Those that a run has yet to make tasks on, each as its environment's id and its number. */
export async function buildsOnTrial(env: Bindings, team: string): Promise<string[]> {
  const homes = await database(env).selectDistinct({ id: cases.environment }).from(cases).where(eq(cases.team, team));
  const numbered = homes.map(async ({ id }) =>
    (await casesObject(env, team, id).builds()).map((number) => `${id} ${number}`),
  );
  return (await Promise.all(numbered)).flat();
}
