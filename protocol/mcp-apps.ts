import { z } from "zod";
import { ResourceAddress, ResourceContents, ServerCall, ServerResult } from "./inspection.ts";
import { limits } from "./limits.ts";
import { BlobId, Count, Id, Person, Time } from "./values.ts";

export const APP_PAGE_TYPE = "text/html;profile=mcp-app";

const Json = z.record(z.string(), z.unknown());

/** The page of one server's `ui://` resource, as the newest call of a tool left it. In a journal it is an item of the type `app`. */
export const TaskApp = ResourceAddress.extend({
  id: Id,
  title: z.string().max(100),
  domains: z.array(z.string().max(100)).max(10).describe("What the page asks to reach. It reaches none of them."),
  turn: Count.describe("Of the newest call."),
  blob: BlobId.describe("Changes with the page."),
  call: BlobId.describe("Changes with each call."),
});
export type TaskApp = z.infer<typeof TaskApp>;

/** A runner's report that a tool's call has a page. */
export const AppShown = z.object({ type: z.literal("appShown"), app: TaskApp });

export const AppResult = ServerResult.extend({ _meta: Json.nullish() });
export type AppResult = z.infer<typeof AppResult>;

export const AppContents = z.object({
  contents: z.array(ResourceContents.shape.contents.element.extend({ _meta: Json.nullish() })),
});
export type AppContents = z.infer<typeof AppContents>;

/** What Codex gave a tool, and what it got. */
export const AppCall = z.object({ tool: z.string(), arguments: Json, result: AppResult });
export type AppCall = z.infer<typeof AppCall>;

export const NewAppCall = ServerCall.omit({ server: true }).extend({
  confirmed: z.boolean().default(false).describe("A person has agreed. Only a read-only tool can do without."),
});

/** What an app has had a person do, or asked of them in vain. */
export const NewAppEffect = z.strictObject({
  kind: z.enum(["toolCall", "message", "download", "link", "context"]),
  subject: z.string().max(limits.appContextCharacters).describe("The tool, the files' names or the address."),
  text: z.string().max(limits.promptCharacters).default("").describe("The arguments, the message or the context."),
  outcome: z.enum(["done", "declined", "failed"]),
  reason: z.string().max(2000).optional().describe("Why it failed."),
});
export type NewAppEffect = z.infer<typeof NewAppEffect>;

/** In a journal it is an item of the type `appEffect`, whose entry has the text. */
export const AppEffectItem = NewAppEffect.omit({ text: true }).extend({
  id: Id,
  app: z.string().describe("Its title."),
  server: z.string(),
  outcome: z.enum(["started", "done", "declined", "failed", "unknown"]),
  by: Person,
  at: Time,
});
export type AppEffectItem = z.infer<typeof AppEffectItem>;

/** `app` is the id. A later one of the same `id` takes the earlier one's place. */
export type AppEffect = Omit<AppEffectItem, "server" | "by" | "at"> & { text: string };

export type AppQuestion =
  { want: "resources" } | { want: "resource"; uri: string } | ({ want: "call" } & z.infer<typeof NewAppCall>);

/** What an app asks of its server. `directory` is the task's, from the repository. */
export type AppRequest = { ask: "app"; server: string; directory: string; isReadOnly: boolean } & AppQuestion;
