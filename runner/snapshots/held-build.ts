import { SlipwayError } from "../../protocol/errors.ts";
import type { Assignment } from "../../protocol/fleet.ts";
import { limits } from "../../protocol/limits.ts";
import { runnerDrained, runnerLost } from "../../protocol/problems.ts";
import { explain } from "../failures.ts";
import type { Edge } from "../link/edge.ts";
import { type Drain, type Held, Link } from "../link/link.ts";
import type { Site } from "../site.ts";
import { buildSnapshot } from "./build.ts";
import { BuildLog } from "./build-log.ts";

const NOTHING = { base: null, snapshot: null, models: [] };

/** A build that this runner has the lease of. */
export class HeldBuild implements Held {
  readonly closed: Promise<void>;
  readonly idleSince = undefined;
  readonly waitingTurn = undefined;
  readonly isStuck = false;
  readonly #link: Link;
  readonly #abort = new AbortController();
  #work: Promise<void> | undefined;

  constructor(site: Site, edge: Edge, assignment: Assignment) {
    this.#link = new Link(edge, assignment, site.disk.spool(assignment), () => {
      this.#work ??= this.#run(site, assignment);
    });
    this.closed = this.#link.released.then(() => this.shutDown());
  }

  offerBack(): void {
    this.#link.offerBack(true);
  }

  drain(drain: Drain): void {
    if (drain === "now") this.#abort.abort(SlipwayError.from({ ...runnerDrained, hint: "Build again." }));
  }

  drop(): void {
    this.#link.release();
  }

  async shutDown(): Promise<void> {
    this.#abort.abort(SlipwayError.from(runnerLost));
    await this.#work;
    await this.#link.drained();
  }

  async #run(site: Site, { build }: Assignment): Promise<void> {
    // A build that began under an earlier runner process is not run again: its setup may have had effects.
    if (this.#link.hasHistory) {
      this.#link.report({ type: "buildEnded", ...NOTHING, problem: runnerLost });
      return this.offerBack();
    }
    const log = new BuildLog((report) => this.#link.report(report));
    const tooLong = new SlipwayError(
      "timed_out",
      `The build took more than ${limits.buildMs / 60_000} minutes.`,
      "Check that the setup script ends by itself, and starts no server in the foreground.",
    );
    const timer = setTimeout(() => this.#abort.abort(tooLong), limits.buildMs);
    const started = performance.now();
    const ending = await buildSnapshot(build, log, { site, parts: this.#link.parts, signal: this.#abort.signal }).then(
      (built) => ({ ...built, problem: null }),
      (error) => ({ ...NOTHING, problem: explain(this.#abort.signal.reason ?? error) }),
    );
    clearTimeout(timer);
    log.say(ending.problem?.message ?? `Built in ${((performance.now() - started) / 1000).toFixed(1)} s`);
    log.end();
    this.#link.report({ type: "buildEnded", ...ending });
    this.offerBack();
  }
}
