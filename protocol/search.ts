import { z } from "zod";
import { TaskSummary } from "./tasks.ts";
import { Count } from "./values.ts";

export const SearchHit = z.object({
  task: TaskSummary,
  position: Count.nullable().describe("The entry that matched; null for the title."),
  source: z.enum(["title", "person", "agent"]),
  excerpt: z
    .array(z.object({ text: z.string(), matched: z.boolean() }))
    .describe("A line around the match, in pieces."),
});
export type SearchHit = z.infer<typeof SearchHit>;

export const SearchPage = z.object({
  hits: z.array(SearchHit).describe("Titles first, then messages; in each, the newest first."),
  next: z.string().nullable().describe("The cursor of the next page."),
});
export type SearchPage = z.infer<typeof SearchPage>;
