import { and, eq } from "drizzle-orm";
import type { Build } from "../../protocol/environments.ts";
import type { Orders } from "../../protocol/link.ts";
import { type Bindings, database } from "../bindings.ts";
import { teamObject } from "../objects/names.ts";
import { WorkObject } from "../work/object.ts";
import { type BuildState, buildMachine } from "./decide.ts";
import { builds } from "./tables.ts";

export class BuildObject extends WorkObject<BuildState, never, Build> {
  constructor(ctx: DurableObjectState, env: Bindings) {
    super(ctx, env, buildMachine);
  }

  /** Starts the build unless it has been started, and gives its state. */
  open(initial: BuildState): BuildState {
    if (!this.exists) this.commit(() => this.apply({ state: initial }));
    return this.state;
  }

  /** Its team is being deleted. */
  async remove(): Promise<void> {
    if (this.exists) await this.leavePools(Number.MAX_SAFE_INTEGER);
    await this.erase();
  }

  protected async publish({ build, runner, models }: BuildState): Promise<void> {
    const { status, problem, base, snapshot, endedAt } = build;
    await database(this.env)
      .update(builds)
      .set({ status, problem, base, snapshot, endedAt, runner, models })
      .where(and(eq(builds.team, this.team), eq(builds.id, build.id)));
    await teamObject(this.env, this.team).environmentsChanged();
  }

  protected jobs(): Record<never, never> {
    return {};
  }

  protected async orders(): Promise<Orders> {
    return { turn: null, endTerminals: [] };
  }
}
