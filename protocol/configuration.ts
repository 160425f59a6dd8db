import { z } from "zod";
import { limits } from "./limits.ts";
import { Count, Person, Time, textWithoutNul } from "./values.ts";
import { ValueScope } from "./vault.ts";

/** Whose configuration or extensions are meant. */
export const Place = z.object({
  scope: ValueScope.default("team"),
  environment: z.string().max(100).optional().describe("Its name, with the scope `environment`."),
});
export type Place = z.infer<typeof Place>;

const Content = z.object({
  toml: textWithoutNul(limits.configurationCharacters).describe("As in Codex's config.toml."),
  instructions: textWithoutNul(limits.instructionCharacters).describe("As in a laptop's own AGENTS.md."),
});

export const Configuration = Content.extend({
  version: Count.describe("0 until it is first saved."),
  savedBy: Person.nullable(),
  savedAt: Time.nullable(),
});
export type Configuration = z.infer<typeof Configuration>;

export const ConfigurationChange = z.strictObject({
  ...Content.partial().shape,
  version: Count.describe("The one that was edited. The save is refused if there is a newer one."),
});
export type ConfigurationChange = z.infer<typeof ConfigurationChange>;

export const Import = z.object({
  keys: z.array(z.object({ key: z.string(), value: z.string(), replaces: z.string().nullable() })),
  instructions: z.string().nullable().describe("What is added to the instructions."),
  extensions: z.array(
    z.object({
      kind: z.string(),
      name: z.string(),
      detail: z.string().describe("What it runs or reaches, or its files."),
      replaces: z.boolean(),
    }),
  ),
  secrets: z
    .array(z.object({ name: z.string(), foundIn: z.string(), hosts: z.array(z.string()), replaces: z.boolean() }))
    .describe("They become network secrets. One without a host is sent nowhere."),
  leftOut: z.array(z.object({ part: z.string(), reason: z.string() })),
});
export type Import = z.infer<typeof Import>;
