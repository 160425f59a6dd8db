import { and, desc, eq, inArray, isNotNull, isNull, type SQL } from "drizzle-orm";
import { type CaseRun, type CaseRunSummary, CaseTry } from "../../protocol/cases.ts";
import type { Problem } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { ObjectDatabase } from "../objects/stored-object.ts";
import { summarise, tabulate } from "./comparison.ts";
import { type ResultRow, type RunRow, results, runs } from "./object-tables.ts";
import type { CaseRow } from "./tables.ts";

export type NewRun = Pick<RunRow, "key" | "conditions" | "startedBy" | "held"> & {
  cases: Pick<CaseRow, "id" | "name" | "revision">[];
};

type ResultKey = Pick<ResultRow, "run" | "case">;

const isResult = (key: ResultKey): SQL | undefined => and(eq(results.run, key.run), eq(results.case, key.case));

/** One environment's runs, and each one's results. */
export class History {
  readonly #db: ObjectDatabase;

  constructor(db: ObjectDatabase) {
    this.#db = db;
  }

  find(number: number): RunRow | undefined {
    return this.#db.select().from(runs).where(eq(runs.number, number)).get();
  }

  withKey(key: string): RunRow | undefined {
    return this.#db.select().from(runs).where(eq(runs.key, key)).get();
  }

  /** The first is the one to work on. */
  get unfinished(): RunRow[] {
    return this.#db.select().from(runs).where(isNull(runs.endedAt)).orderBy(runs.number).all();
  }

  /** One that is too old to keep. The next run's yardstick never is. */
  get expired(): RunRow | undefined {
    const ended = this.#db.select().from(runs).where(isNotNull(runs.endedAt)).orderBy(desc(runs.number)).all();
    const yardstick = this.#lastJudged?.number;
    return ended.slice(limits.keptCaseRuns).find(({ number }) => number !== yardstick);
  }

  summaries(): CaseRunSummary[] {
    const { run, status, revision, before } = results;
    const rows = this.#db.select({ run, status, revision, before }).from(results).all();
    const byRun = Map.groupBy(rows, (row) => row.run);
    const all = this.#db.select().from(runs).orderBy(desc(runs.number)).all();
    return all.map((each) => summarise(each, byRun.get(each.number) ?? []));
  }

  table(run: RunRow): CaseRun {
    return tabulate(run, this.results(run.number));
  }

  results(run: number, status?: ResultRow["status"]): ResultRow[] {
    const which = and(eq(results.run, run), status && eq(results.status, status));
    return this.#db.select().from(results).where(which).orderBy(results.position).all();
  }

  /** Of one run, or of all. */
  tasks(run?: number): string[] {
    const which = run === undefined ? undefined : eq(results.run, run);
    const rows = this.#db.select({ task: results.task }).from(results).where(which).all();
    return rows.flatMap(({ task }) => task ?? []);
  }

  add({ cases, ...run }: NewRun): RunRow {
    const row = this.#db
      .insert(runs)
      .values({ ...run, status: "waiting", createdAt: Date.now() })
      .returning()
      .get();
    this.#enlist(row.number, cases);
    return row;
  }

  /** It takes the cases as they are by now, and a copy of the last run's results, so that its table outlasts that run. */
  begin(run: number, cases: NewRun["cases"]): void {
    this.#enlist(run, cases);
    const last = this.#lastJudged;
    for (const earlier of last ? this.results(last.number) : [])
      this.note({ run, case: earlier.case }, { before: { ...CaseTry.parse(earlier), revision: earlier.revision } });
    this.#change(run, { status: "running", against: last ? { number: last.number, ...last.conditions } : null });
  }

  note(key: ResultKey, change: Partial<ResultRow>): void {
    this.#db.update(results).set(change).where(isResult(key)).run();
  }

  drop(key: ResultKey): void {
    this.#db.delete(results).where(isResult(key)).run();
  }

  cancel({ number, status }: RunRow, problem: Problem): void {
    const isWaiting = and(eq(results.run, number), eq(results.status, "waiting"));
    this.#db.update(results).set({ status: "cancelled" }).where(isWaiting).run();
    this.#change(number, { status: "cancelled", problem, endedAt: status === "waiting" ? Date.now() : null });
  }

  end(run: number, ending: Partial<Pick<RunRow, "status" | "problem">>): void {
    this.#change(run, { ...ending, endedAt: Date.now() });
  }

  remove(run: number): void {
    this.#db.delete(results).where(eq(results.run, run)).run();
    this.#db.delete(runs).where(eq(runs.number, run)).run();
  }

  get #lastJudged(): RunRow | undefined {
    const isJudged = inArray(runs.status, ["passed", "failed"]);
    return this.#db.select().from(runs).where(isJudged).orderBy(desc(runs.number)).limit(1).get();
  }

  #enlist(run: number, cases: NewRun["cases"]): void {
    this.#db.delete(results).where(eq(results.run, run)).run();
    for (const [position, { id, name, revision }] of cases.entries())
      this.#db.insert(results).values({ run, case: id, position, name, revision, status: "waiting" }).run();
  }

  #change(run: number, change: Partial<RunRow>): void {
    this.#db.update(runs).set(change).where(eq(runs.number, run)).run();
  }
}
