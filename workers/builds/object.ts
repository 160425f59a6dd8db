import type { BuildReport } from "../../protocol/build-report.ts";
import type { ChannelRequest } from "../../protocol/channel-link.ts";
import type { LiveBuild } from "../../protocol/environments.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Orders } from "../../protocol/link.ts";
import { noBuildFiles } from "../../protocol/problems.ts";
import { NO_PROVISIONS } from "../../protocol/vault.ts";
import { type Bindings, database } from "../bindings.ts";
import { publishOrHoldRebuild } from "../cases/holding.ts";
import { beginPreparation } from "../environments/preparation.ts";
import { observeBuild } from "../monitor/work.ts";
import { teamObject } from "../objects/names.ts";
import { announcementOfBuild } from "../webhooks/announcements.ts";
import type { Decision } from "../work/machine.ts";
import { SandboxedObject } from "../work/sandboxed-object.ts";
import { type BuildCommand, type BuildState, buildMachine } from "./decide.ts";
import { isBuild, progressOf } from "./store.ts";
import { builds } from "./tables.ts";

export class BuildObject extends SandboxedObject<BuildState, BuildCommand, LiveBuild> {
  constructor(ctx: DurableObjectState, env: Bindings) {
    super(ctx, env, buildMachine);
  }

  /** Starts the build unless it has been started, and gives its state. */
  open(initial: BuildState): BuildState {
    if (this.isErased) return initial;
    if (!this.exists) this.commit(() => this.apply({ state: initial }));
    return this.state;
  }

  report(): BuildReport | null {
    return (this.exists && this.state.report) || null;
  }

  cancel(): void {
    this.commit(() => this.decide({ type: "cancel" }));
  }

  /** Resolves when its row, and all that follows from its end, are up to date. */
  settle(): Promise<void> {
    return this.agenda.finish("publish");
  }

  /** Its environment or its team is being deleted. */
  async remove(): Promise<void> {
    if (this.exists) await this.leavePools(Number.MAX_SAFE_INTEGER);
    await this.erase();
  }

  protected get kind(): "build" {
    return "build";
  }

  protected override apply(decision: Decision<BuildState>): void {
    if (this.exists) observeBuild(this.witness, this.subject, this.state.build, decision.state.build);
    super.apply(decision);
  }

  /** What follows from success comes first: a row that has not ended is safe from collection. */
  protected async publish(state: BuildState): Promise<void> {
    const { env, team } = this;
    const { id, status, source, endedAt } = state.build;
    const db = database(env);
    const progress = progressOf(state);
    const followUp =
      status === "succeeded" && { rebuild: publishOrHoldRebuild, preparation: beginPreparation }[String(source)];
    const row = followUp && (await db.select().from(builds).where(isBuild(team, id)).get());
    if (followUp && row) await followUp(env, { ...row, ...progress });
    await db.update(builds).set(progress).where(isBuild(team, id));
    await teamObject(env, team).environmentsChanged(endedAt !== null);
    if (endedAt !== null) await teamObject(env, team).announce([announcementOfBuild(state.build, endedAt)], null);
  }

  protected jobs(): Record<"visitors", () => unknown> {
    return { visitors: () => this.checkVisitors() };
  }

  protected personalTo(): string | null {
    return this.state.build.startedBy?.id ?? null;
  }

  protected async admitVisitor(request: ChannelRequest): Promise<void> {
    const { hasTerminal, startedBy } = this.state.build;
    if (!hasTerminal || !this.link.runner || request.ask !== "openShell") throw SlipwayError.from(noBuildFiles);
    if (!startedBy || startedBy.id === request.by.id) return;
    const message = `${startedBy.name} started this build, so its files may hold their personal secrets.`;
    throw new SlipwayError("forbidden", message, "Build again for a terminal of your own.");
  }

  protected async orders(): Promise<Orders> {
    const { endedAt, hasTerminal } = this.state.build;
    const idle = { turn: null, endTerminals: [], isOver: endedAt !== null };
    if (idle.isOver && !hasTerminal) return { ...idle, provisions: NO_PROVISIONS };
    // It may store a part that is already there, and about to be deleted.
    const [provisions] = await Promise.all([this.provisions.open(), teamObject(this.env, this.team).afterSweep()]);
    return { ...idle, provisions: idle.isOver ? { ...provisions, setupSecrets: {} } : provisions };
  }
}
