import { type DrizzleSqliteDODatabase, drizzle } from "drizzle-orm/durable-sqlite";
import { migrate } from "drizzle-orm/durable-sqlite/migrator";
import { Server } from "partyserver";
import type { Bindings } from "../bindings.ts";

export type ObjectDatabase = DrizzleSqliteDODatabase;

/** What all of Slipway's objects are: hibernating, with a migrated SQLite database, and answering pings asleep. */
export abstract class StoredObject extends Server<Bindings> {
  static override options = { hibernate: true };

  protected readonly db: ObjectDatabase;
  readonly #migrations: Parameters<typeof migrate>[1];

  constructor(ctx: DurableObjectState, env: Bindings, migrations: Parameters<typeof migrate>[1]) {
    super(ctx, env);
    this.db = drizzle(ctx.storage);
    this.#migrations = migrations;
    ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair("ping", "pong"));
    void ctx.blockConcurrencyWhile(() => migrate(this.db, migrations));
  }

  /** Leaves an empty database. Deleting rows would leave their text in its free pages. */
  protected wipe(): Promise<void> {
    return this.ctx.blockConcurrencyWhile(async () => {
      await this.ctx.storage.deleteAll();
      await migrate(this.db, this.#migrations);
    });
  }
}
