import { and, desc, eq, gte, inArray, lt, sql } from "drizzle-orm";
import { AUDIT_ACTIONS, AuditEntry, type AuditFilter } from "../../protocol/audit.ts";
import { DAY } from "../../protocol/limits.ts";
import { type Bindings, database } from "../bindings.ts";
import { csvOf } from "../http/csv.ts";
import { download } from "../http/downloads.ts";
import type { Handlers } from "../http/handlers.ts";
import { auditLog } from "./tables.ts";

const EXPORT_PAGE = 2000;

type Page = { entries: AuditEntry[]; next: number | null };

async function readPage(
  env: Bindings,
  team: string,
  { category, person, text, from, to, before, limit }: AuditFilter & { before?: number | undefined; limit: number },
): Promise<Page> {
  const actions = AuditEntry.shape.action.options.filter((action) => AUDIT_ACTIONS[action] === category);
  const conditions = [
    eq(auditLog.team, team),
    category && inArray(auditLog.action, actions),
    person && eq(auditLog.actor, person),
    text && sql`instr(lower(${auditLog.subject}), lower(${text}))`,
    from && gte(auditLog.at, Date.parse(from)),
    to && lt(auditLog.at, Date.parse(to) + DAY),
    before && lt(auditLog.id, before),
  ];
  const { id, at, action, subject, task, address } = auditLog;
  const rows = await database(env)
    .select({ id, at, actor: { id: auditLog.actor, name: auditLog.actorName }, action, subject, task, address })
    .from(auditLog)
    .where(and(...conditions.map((condition) => condition || undefined)))
    .orderBy(desc(id))
    .limit(limit + 1);
  return { entries: rows.slice(0, limit), next: rows.length > limit ? (rows[limit - 1]?.id ?? null) : null };
}

export function auditCsv(env: Bindings, team: string, filter: AuditFilter): ReadableStream<Uint8Array> {
  async function* pages(): AsyncGenerator<unknown[][]> {
    let before: number | undefined;
    do {
      const { entries, next } = await readPage(env, team, { ...filter, before, limit: EXPORT_PAGE });
      yield entries.map(({ at, actor, action, subject, task, address }) => [
        new Date(at).toISOString(),
        actor.name,
        actor.id,
        AUDIT_ACTIONS[action],
        action,
        subject,
        task,
        address,
      ]);
      before = next ?? undefined;
    } while (before);
  }
  return csvOf(["time", "person", "person_id", "category", "action", "subject", "task", "address"], pages());
}

export const auditHandlers = {
  "GET /teams/:team/audit": ({ env, params, query }) => readPage(env, params.team, query),
  "GET /teams/:team/audit.csv": ({ env, params, query }) => download("audit.csv", auditCsv(env, params.team, query)),
} satisfies Partial<Handlers>;
