import { z } from "zod";

/** An MCP App that a task has shown. */
export const TaskApp = z.object({ server: z.string(), uri: z.string() });
export type TaskApp = z.infer<typeof TaskApp>;

/** A runner's report that a tool's call has a page. */
export const AppShown = z.object({ type: z.literal("appShown"), app: TaskApp });

/** What an app has done, for the task's log. */
export type AppEffect = { server: string };

/** What an app asks of the task's sandbox. */
export type AppRequest = { ask: "app" };
