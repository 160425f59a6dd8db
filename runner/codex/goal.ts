import { z } from "zod";
import { type Goal, GoalStatus } from "../../protocol/activity.ts";
import { newId } from "../../protocol/ids.ts";
import type { TurnOrder } from "../../protocol/link.ts";
import type { TaskRecord } from "../tasks/record.ts";
import type { TurnEntries } from "../tasks/turn-entries.ts";
import type { AppServer } from "./app-server.ts";

const Amount = z.number().nonnegative().transform(Math.round);
const Progress = z.object({
  goal: z.object({
    objective: z.string().max(20_000),
    tokenBudget: Amount.nullable(),
    status: GoalStatus.catch("blocked"),
    tokensUsed: Amount,
    timeUsedSeconds: Amount,
  }),
});

/** Keeps Codex's goal equal to the edge's for one turn. Codex starts turns by itself for an active goal, so none stays active afterwards. */
export class GoalSync {
  readonly #appServer: AppServer;
  readonly #threadId: string;
  readonly #record: TaskRecord;
  readonly #entries: TurnEntries;
  #applied: { goal: Pick<Goal, "id" | "objective"> | null; revision: number } | undefined;
  #isSetAside = false;
  #progress: z.infer<typeof Progress>["goal"] | undefined;

  constructor(appServer: AppServer, threadId: string, record: TaskRecord, entries: TurnEntries) {
    this.#appServer = appServer;
    this.#threadId = threadId;
    this.#record = record;
    this.#entries = entries;
  }

  get isActive(): boolean {
    return this.#progress?.status === "active";
  }

  async apply({ goal, goalRevision: revision }: TurnOrder): Promise<void> {
    if (revision === this.#applied?.revision) return;
    const threadId = this.#threadId;
    const held = this.#record.content.goalId;
    const wasActive = this.isActive;
    // Progress is not reported while the two differ: it could be about the old goal.
    this.#applied = undefined;
    if (held && held !== goal?.id) {
      await this.#appServer.call("thread/goal/clear", { threadId });
      this.#record.update({ goalId: undefined });
      this.#progress = undefined;
    }
    let answer: unknown;
    if (goal && (goal.status === "active" || wasActive)) {
      if (held !== goal.id) this.#record.update({ goalId: goal.id });
      const { objective, tokenBudget } = goal;
      answer = await this.#appServer.call("thread/goal/set", {
        threadId,
        objective,
        tokenBudget,
        status: goal.status === "active" ? "active" : "paused",
      });
    }
    this.#applied = { goal, revision };
    this.note(answer);
  }

  /** Takes the answer to a call, or a `thread/goal/updated`. */
  note(params: unknown): void {
    const progress = Progress.safeParse(params).data?.goal;
    const applied = this.#applied;
    if (!progress || !applied) return;
    if (progress.objective !== applied.goal?.objective) {
      // The model has set a goal of its own.
      applied.goal = { id: newId(), objective: progress.objective };
      this.#record.update({ goalId: applied.goal.id });
    }
    this.#progress = progress;
    this.#entries.report({
      type: "goalProgress",
      revision: this.#isSetAside && progress.status === "paused" ? null : applied.revision,
      goal: { id: applied.goal.id, ...progress },
    });
  }

  /** Pauses the goal in Codex alone: the edge decides whether it goes on in another turn. */
  setAside(): Promise<void> {
    this.#isSetAside = true;
    return this.pause();
  }

  async pause(): Promise<void> {
    if (this.isActive)
      this.note(await this.#appServer.call("thread/goal/set", { threadId: this.#threadId, status: "paused" }));
  }
}
