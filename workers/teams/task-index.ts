import { and, desc, eq, gte, lt, ne, type SQL, sql } from "drizzle-orm";
import { SlipwayError } from "../../protocol/errors.ts";
import { fold } from "../../protocol/search-text.ts";
import type { TaskFilter, TaskPage, TaskSummary } from "../../protocol/tasks.ts";
import type { ObjectDatabase } from "../objects/stored-object.ts";
import { placeId, rankBetween } from "../projects/placement.ts";
import { taskIndex } from "./object-tables.ts";

export type TaskQuery = TaskFilter & { cursor?: string | undefined; limit: number };

const status = sql`${taskIndex.summary} ->> '$.status'`;

function isInState(state: NonNullable<TaskFilter["state"]>): SQL {
  if (state === "active") return sql`${status} != 'idle'`;
  if (state === "waiting") return sql`${status} = 'waiting'`;
  return sql`${taskIndex.summary} ->> '$.outcome' = ${state}`;
}

/** A team's tasks, as rows to list. */
export class TaskIndex {
  readonly #db: ObjectDatabase;

  constructor(db: ObjectDatabase) {
    this.#db = db;
  }

  put(summary: TaskSummary): void {
    const { id, archived, updatedAt, rank, title } = summary;
    const row = { archived, updatedAt, summary, place: placeId(summary), rank, title: fold(title) };
    this.#db
      .insert(taskIndex)
      .values({ id, ...row })
      .onConflictDoUpdate({ target: taskIndex.id, set: row })
      .run();
  }

  remove(id: string): void {
    this.#db.delete(taskIndex).where(eq(taskIndex.id, id)).run();
  }

  find(id: string): TaskSummary | undefined {
    return this.#db.select().from(taskIndex).where(eq(taskIndex.id, id)).get()?.summary;
  }

  require(id: string): TaskSummary {
    const task = this.find(id);
    if (!task) throw new SlipwayError("not_found", `This team has no task ${id}.`, "Look its id up in the task list.");
    return task;
  }

  list({ cursor, limit, order, archived, environment, state, title, since, in: place }: TaskQuery): TaskPage {
    const key = order === "rank" ? "rank" : "updatedAt";
    const [value, id] = cursor?.split("-") ?? [];
    const conditions = [
      archived !== "any" && eq(taskIndex.archived, archived === "true"),
      place && eq(taskIndex.place, place),
      environment && sql`${taskIndex.summary} ->> '$.environment' = ${environment}`,
      state && isInState(state),
      title && sql`instr(${taskIndex.title}, ${fold(title)})`,
      since && gte(taskIndex.updatedAt, since),
      cursor && sql`(${taskIndex[key]}, ${taskIndex.id}) < (${key === "rank" ? value : Number(value)}, ${id})`,
    ];
    const tasks = this.#db
      .select({ summary: taskIndex.summary })
      .from(taskIndex)
      .where(and(...conditions.map((condition) => condition || undefined)))
      .orderBy(desc(taskIndex[key]), desc(taskIndex.id))
      .limit(limit + 1)
      .all()
      .map(({ summary }) => summary);
    const last = tasks.length > limit ? tasks[limit - 1] : undefined;
    return { tasks: tasks.slice(0, limit), next: last ? `${last[key]}-${last.id}` : null };
  }

  /** The rank that puts `task` right behind `neighbour`, which has to be in `place`. */
  rankBehind(neighbour: string, place: string, task: string): string {
    const upper = this.require(neighbour);
    if (placeId(upper) !== place)
      throw new SlipwayError(
        "wrong_state",
        `Task ${neighbour} is not in the project or group that this task goes to.`,
        "Name a neighbour there.",
      );
    const isLower = and(
      eq(taskIndex.place, place),
      eq(taskIndex.archived, false),
      lt(taskIndex.rank, upper.rank),
      ne(taskIndex.id, task),
    );
    const lower = this.#db.select().from(taskIndex).where(isLower).orderBy(desc(taskIndex.rank)).limit(1).get();
    return rankBetween(upper.rank, lower?.rank);
  }

  /** Some of the tasks that are in none of `places`. */
  outside(places: string[], limit: number): { id: string; place: string }[] {
    return this.#db
      .select({ id: taskIndex.id, place: taskIndex.place })
      .from(taskIndex)
      .where(sql`${taskIndex.place} not in (select value from json_each(${JSON.stringify(places)}))`)
      .limit(limit)
      .all();
  }
}
