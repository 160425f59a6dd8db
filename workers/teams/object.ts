import { and, desc, eq, sql } from "drizzle-orm";
import type { WSMessage } from "partyserver";
import migrations from "../../drizzle/team/migrations.js";
import { ViewerMessage } from "../../protocol/journal.ts";
import type { TaskPage, TaskSummary, TeamMessage } from "../../protocol/tasks.ts";
import type { Bindings } from "../bindings.ts";
import { StoredObject } from "../objects/stored-object.ts";
import { type ViewerConnection, Viewers } from "../objects/viewers.ts";
import { taskIndex } from "./object-tables.ts";

const SNAPSHOT_TASKS = 50;

/** A team's live task index. */
export class TeamObject extends StoredObject {
  readonly #viewers = new Viewers<TeamMessage>(this.ctx, () => this.getConnections());

  constructor(ctx: DurableObjectState, env: Bindings) {
    super(ctx, env, migrations);
  }

  indexTask(summary: TaskSummary): void {
    const row = { id: summary.id, archived: summary.archived, updatedAt: summary.updatedAt, summary };
    this.db.insert(taskIndex).values(row).onConflictDoUpdate({ target: taskIndex.id, set: row }).run();
    this.#viewers.broadcast({ type: "task", task: summary });
  }

  forgetTask(id: string): void {
    this.db.delete(taskIndex).where(eq(taskIndex.id, id)).run();
    this.#viewers.broadcast({ type: "deleted", id });
  }

  environmentsChanged(): void {
    this.#viewers.broadcast({ type: "environments" });
  }

  listTasks(cursor: string | undefined, limit: number, archived: boolean): TaskPage {
    const [updatedAt, id] = cursor?.split("-") ?? [];
    const isPastCursor = sql`(${taskIndex.updatedAt}, ${taskIndex.id}) < (${Number(updatedAt)}, ${id})`;
    const rows = this.db
      .select()
      .from(taskIndex)
      .where(and(eq(taskIndex.archived, archived), cursor ? isPastCursor : undefined))
      .orderBy(desc(taskIndex.updatedAt), desc(taskIndex.id))
      .limit(limit + 1)
      .all();
    const last = rows.length > limit ? rows[limit - 1] : undefined;
    return {
      tasks: rows.slice(0, limit).map((row) => row.summary),
      next: last ? `${last.updatedAt}-${last.id}` : null,
    };
  }

  override onConnect(connection: ViewerConnection): void {
    this.#viewers.join(connection, { type: "snapshot", ...this.listTasks(undefined, SNAPSHOT_TASKS, false) });
  }

  override onMessage(connection: ViewerConnection, data: WSMessage): void {
    const message = ViewerMessage.parse(JSON.parse(String(data)));
    if (message.type === "ack") this.#viewers.acknowledge(connection, message.at);
  }
}
