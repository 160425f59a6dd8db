import { index, integer, sqliteTable, text, unique } from "drizzle-orm/sqlite-core";
import type { SignInMethod } from "../../protocol/accounts.ts";
import type { SignInProvider } from "../../protocol/sign-in.ts";
import { userColumn } from "../auth/tables.ts";

export const providers = sqliteTable("sign_in_providers", {
  id: text().primaryKey(),
  kind: text().$type<SignInProvider["kind"]>().notNull(),
  name: text().notNull(),
  url: text().notNull(),
  apiUrl: text(),
  clientId: text().notNull(),
  sealedSecret: text().notNull(),
});

export type ProviderRow = typeof providers.$inferSelect;

/** People's passkeys, and their accounts at providers. */
export const methods = sqliteTable(
  "sign_in_methods",
  {
    id: text().primaryKey(),
    user: userColumn(),
    kind: text().$type<SignInMethod["kind"]>().notNull(),
    /** The provider's URL, or the host that the passkey is for. */
    issuer: text().notNull(),
    /** What the issuer knows it by. */
    subject: text().notNull(),
    name: text().notNull(),
    detail: text().notNull(),
    /** In small letters, and only if the provider had verified it at the last sign-in. */
    email: text(),
    publicKey: text(),
    counter: integer().notNull().default(0),
    createdAt: integer().notNull(),
  },
  (table) => [
    unique().on(table.issuer, table.subject),
    index("sign_in_methods_by_user").on(table.user),
    index("sign_in_methods_by_email").on(table.email),
  ],
);

export type MethodRow = typeof methods.$inferSelect;
export type NewMethod = Omit<typeof methods.$inferInsert, "id" | "user" | "createdAt">;
