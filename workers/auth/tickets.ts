import { and, eq, gt, lt, type SQL } from "drizzle-orm";
import { limits } from "../../protocol/limits.ts";
import { type Bindings, database } from "../bindings.ts";
import { digest } from "../ids.ts";
import { tickets } from "./tables.ts";

/** Short-lived records of one kind, each found by a secret. */
export class Tickets<Content extends object> {
  readonly #kind: string;
  readonly #lifetimeMs: number;

  constructor(kind: string, lifetimeMs: number = limits.signInAttemptMs) {
    this.#kind = kind;
    this.#lifetimeMs = lifetimeMs;
  }

  /** Gives when it expires. */
  async issue(env: Bindings, secret: string, content: Content): Promise<number> {
    const db = database(env);
    const expiresAt = Date.now() + this.#lifetimeMs;
    await db.batch([
      db.delete(tickets).where(lt(tickets.expiresAt, Date.now())),
      db.insert(tickets).values({ hash: await this.#hash(secret), content, expiresAt }),
    ]);
    return expiresAt;
  }

  async read(env: Bindings, secret: string): Promise<Content | undefined> {
    return this.#content(
      await database(env)
        .select()
        .from(tickets)
        .where(await this.#isLive(secret)),
    );
  }

  /** Of several who try at once, one gets it. */
  async take(env: Bindings, secret: string): Promise<Content | undefined> {
    return this.#content(
      await database(env)
        .delete(tickets)
        .where(await this.#isLive(secret))
        .returning(),
    );
  }

  /** Says whether it still held `before`. */
  async replace(env: Bindings, secret: string, before: Content, content: Content): Promise<boolean> {
    const isUnchanged = and(await this.#isLive(secret), eq(tickets.content, before));
    return (await database(env).update(tickets).set({ content }).where(isUnchanged).returning()).length > 0;
  }

  #hash(secret: string): Promise<string> {
    return digest(`${this.#kind}:${secret}`);
  }

  async #isLive(secret: string): Promise<SQL | undefined> {
    return and(eq(tickets.hash, await this.#hash(secret)), gt(tickets.expiresAt, Date.now()));
  }

  /** The kind is part of the hash, so a row holds what this instance stored. */
  #content([row]: { content: unknown }[]): Content | undefined {
    return row?.content as Content | undefined;
  }
}
