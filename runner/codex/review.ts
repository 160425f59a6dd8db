import { z } from "zod";
import type { Finding } from "../../protocol/review.ts";
import { readReview } from "../review/findings.ts";
import type { TurnEntries } from "../tasks/turn-entries.ts";

/** After an error that it will not retry, Codex does not always end a review's turn. */
const ENDS_WITHIN_MS = 3000;

const Failure = z.object({ willRetry: z.literal(false), error: z.object({ message: z.string() }) });
const Item = z.object({
  item: z.object({
    type: z.enum(["agentMessage", "enteredReviewMode", "exitedReviewMode"]),
    review: z.string().optional(),
  }),
});

/** Turns what Codex says during a review into one message and a list of findings. */
export class ReviewWatch {
  findings: Finding[] | undefined;
  readonly #entries: TurnEntries;
  readonly #repository: string;
  readonly #onFailure: (message: string) => void;
  #hasFailed = false;

  constructor(entries: TurnEntries, repository: string, onFailure: (message: string) => void) {
    this.#entries = entries;
    this.#repository = repository;
    this.#onFailure = onFailure;
  }

  /** Says whether it has dealt with the notification. */
  take(method: string, params: unknown): boolean {
    // The reviewer's own turn is announced on the thread that asked for it, and never ends there.
    if (method === "turn/started") return true;
    const failure = method === "error" ? Failure.safeParse(params).data : undefined;
    if (failure) {
      this.#hasFailed = true;
      setTimeout(() => this.#onFailure(failure.error.message), ENDS_WITHIN_MS).unref();
    }
    const item = Item.safeParse(params).data?.item;
    if (method === "item/completed" && item?.type === "exitedReviewMode" && !this.#hasFailed) {
      const { summary, findings } = readReview(item.review ?? "", this.#repository);
      this.findings = findings;
      const message = { type: "agentMessage", id: "review", phase: "final_answer" };
      this.#entries.put("review", { text: summary, body: { kind: "item", item: message, state: "done" } }, "done");
    }
    return item !== undefined;
  }
}
