import { SlipwayError } from "../../protocol/errors.ts";

const SHORTEST_WAIT_MS = 1000;
/** For a service that does not say. */
const USUAL_WAIT_MS = 60_000;
const LONGEST_WAIT_MS = 60 * 60_000;

/** Another service takes no more requests for now. */
export class RateLimited extends SlipwayError {
  readonly until: number;

  constructor(service: string, askedMs: number | undefined) {
    const waitMs = Math.min(Math.max(askedMs || USUAL_WAIT_MS, SHORTEST_WAIT_MS), LONGEST_WAIT_MS);
    const hint = `Try again in ${Math.ceil(waitMs / 60_000)} min.`;
    super("too_many_requests", `The rate limit of ${service} is used up.`, hint);
    this.until = Date.now() + waitMs;
  }
}
