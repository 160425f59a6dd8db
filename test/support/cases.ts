import { expect } from "vitest";
import type { CaseRun } from "../../protocol/cases.ts";
import { type Step, say } from "../../runner/scripted/steps.ts";
import type { Install } from "./install.ts";
import { DrivenTask } from "./task.ts";

/** An environment's cases, as the operator drives them. All are saved from one task, each with a prompt of its own. */
export class Suite {
  readonly environment: string;
  readonly source: DrivenTask;
  readonly #install: Install;

  private constructor(install: Install, environment: string, source: DrivenTask) {
    this.#install = install;
    this.environment = environment;
    this.source = source;
  }

  static async of(install: Install, environment: string, options = {}): Promise<Suite> {
    return new Suite(
      install,
      environment,
      await DrivenTask.run(install, environment, [say("Done.")], { shared: true, ...options }),
    );
  }

  about(route: string, input = {}) {
    return this.#install.about(this.environment, route, input);
  }

  async add(name: string, check: string, steps: Step[] = [say("Done.")]) {
    const script = this.#install.model.script(steps);
    const body = { name, prompt: script.prompt, checks: [check] };
    return { ...(await this.source.call("POST /cases", { body })), script };
  }

  async start(body = {}): Promise<number> {
    return (await this.about("POST /case-runs", { body })).number;
  }

  read(run: number): Promise<CaseRun> {
    return this.about("GET /case-runs/:run", { run });
  }

  async ended(run: number): Promise<CaseRun> {
    await expect.poll(async () => (await this.read(run)).endedAt, { timeout: 80_000 }).not.toBeNull();
    return this.read(run);
  }

  async run(body = {}): Promise<CaseRun> {
    return this.ended(await this.start(body));
  }

  /** Builds the draft with these variables, which checks can tell builds apart by. Gives the build's number. */
  async build(variables: Record<string, string>): Promise<number> {
    await this.about("PATCH", { body: { variables } });
    return (await this.#install.build(this.environment)).number;
  }

  async published(): Promise<number> {
    return (await this.about("GET")).published.number;
  }
}
