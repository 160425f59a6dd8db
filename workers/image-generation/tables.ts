import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { ImageSettings } from "../../protocol/image-generation.ts";
import { teamColumn } from "../teams/tables.ts";

export const imageSettings = sqliteTable("image_settings", {
  team: teamColumn().primaryKey(),
  version: integer().notNull(),
  enabled: integer({ mode: "boolean" }).notNull(),
  source: text().$type<ImageSettings["source"]>().notNull(),
  model: text().notNull(),
  quality: text().$type<ImageSettings["quality"]>().notNull(),
  size: text().notNull(),
  /** The rest is the separate API's. */
  baseUrl: text().notNull(),
  sealedKey: text(),
  keyEnding: text(),
  /** The operator gave its key, so its address may be private. */
  trusted: integer({ mode: "boolean" }).notNull(),
});

export type ImageSettingsRow = typeof imageSettings.$inferSelect;
