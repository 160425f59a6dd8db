import type { Outline } from "./projects.ts";
import type { TaskPage, TaskSummary } from "./tasks.ts";

/** What a team's socket sends to one person: how things stand, then each change. */
export type TeamMessage =
  /** The page is the first of the tasks that are in no project or group. `unread` are the person's newest such tasks. */
  | ({ type: "snapshot"; outline: Outline; unread: string[] } & TaskPage)
  /** Any task, also one that is archived or in a project. */
  | { type: "task"; task: TaskSummary }
  /** Or the person may no longer see it. */
  | { type: "deleted"; id: string }
  | { type: "outline"; outline: Outline }
  /** The person's inbox has changed, on whichever device. */
  | { type: "inbox"; unread: string[] }
  /** An environment, a build, a standby or a runner changed: read them again. */
  | { type: "environments" }
  /** Members, connections or limits changed, or a budget crossed a threshold: read them again. */
  | { type: "team" };
