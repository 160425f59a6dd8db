import migrations from "../../drizzle/automation/migrations.js";
import { type Automation, isAsked, Run } from "../../protocol/automations.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { newId } from "../../protocol/ids.ts";
import { limits } from "../../protocol/limits.ts";
import type { Subject } from "../../protocol/log.ts";
import { BY_SLIPWAY, record } from "../audit/log.ts";
import type { Bindings } from "../bindings.ts";
import { Agenda } from "../objects/agenda.ts";
import { parseName, taskObject } from "../objects/names.ts";
import { attempt, type Outcome } from "../objects/outcome.ts";
import { StoredObject } from "../objects/stored-object.ts";
import { together } from "../objects/transient.ts";
import type { Desk, Signal } from "./asks.ts";
import { Chores } from "./chores.ts";
import { doChore, lineIsFull } from "./correspondence.ts";
import { History } from "./history.ts";
import type { RunRow } from "./object-tables.ts";
import { pursue, type Step } from "./pursuit.ts";
import { type Appointment, keepAppointment } from "./schedule.ts";
import { findAutomation, pauseAutomation } from "./store.ts";
import type { AutomationRow } from "./tables.ts";

const APPOINTMENT = "appointment";
/** Until then the forge, or Linear, takes no calls. */
const HELD_UNTIL = "heldUntil";
const CHORES_AT_ONCE = 20;
const BUSY_TASK_MS = 5000;
const LOOK_AGAIN_MS = 5 * 60_000;

type Job = "advance" | "wake" | "chores";

/** Runs one automation. What it is to do is in the database, and is read anew at each step. */
export class AutomationObject extends StoredObject {
  readonly #history = new History(this.db);
  readonly #chores = new Chores(this.db);
  readonly #agenda: Agenda<Job> = new Agenda<Job>(this.ctx.storage, this.db, this.reportError, {
    advance: () => this.#atDesk((desk) => this.#advance(desk)),
    wake: () => this.#agenda.schedule("advance"),
    chores: () => this.#atDesk((desk) => this.#doChores(desk)),
  });

  constructor(ctx: DurableObjectState, env: Bindings) {
    super(ctx, env, migrations);
  }

  /** The automation or its task has changed. */
  nudge(): void {
    this.#agenda.schedule("advance");
    void this.#agenda.run();
  }

  /** An `id` that it knows is a redelivery, and changes nothing. */
  accept(id: string, event: string): Outcome<void> {
    return attempt(() => {
      if (this.#history.has(id)) return;
      if (this.#history.waiting >= limits.waitingRuns) throw SlipwayError.from(lineIsFull);
      this.#history.add({ id, cause: "webhook", status: "waiting", event });
      this.nudge();
    });
  }

  /** Stores a signal to be read. Those of one lane are read in order. */
  receive(lane: string, signal: Signal): Outcome<void> {
    return attempt(() => {
      if (this.#chores.count >= limits.waitingRuns) throw SlipwayError.from(lineIsFull);
      this.#chores.addSignal(lane, signal);
      this.#planChores();
      void this.#agenda.run();
    });
  }

  runNow(): Outcome<Run> {
    return attempt(() => {
      if (this.#history.running.length > 0)
        throw new SlipwayError(
          "turn_running",
          "A run of this automation is under way.",
          "Wait for it, or stop its task.",
        );
      const run = { id: newId(), cause: "person", status: "running", task: newId(), startedAt: Date.now() } as const;
      const added = this.#history.add(run);
      this.nudge();
      return Run.parse(added);
    });
  }

  cancelWaiting(): number {
    const threads = this.#history.cancelWaiting();
    const message = "A member has cancelled this before it began.";
    for (const thread of threads)
      if (thread) this.#chores.addReply(thread, { type: "notice", message, isError: false });
    this.#planChores();
    void this.#agenda.run();
    return threads.length;
  }

  runs(limit: number): Run[] {
    return this.#history.list(limit);
  }

  standing(runsPerDay: number): Pick<Automation, "lastRun" | "waiting" | "waitsUntil"> {
    const { lastStarted, waiting } = this.#history;
    const opensAt = waiting > 0 ? this.#history.opensAt(runsPerDay) : 0;
    return { lastRun: lastStarted ? Run.parse(lastStarted) : null, waiting, waitsUntil: opensAt || null };
  }

  forget(): Promise<void> {
    return this.wipe();
  }

  override onAlarm(): Promise<void> {
    return this.#agenda.onAlarm();
  }

  protected override get subject(): Subject {
    return { team: parseName(this.name).team };
  }

  async #atDesk(work: (desk: Desk) => Promise<void>): Promise<void> {
    const { team, id } = parseName(this.name);
    const automation = await findAutomation(this.env, team, id);
    return automation ? work({ env: this.env, automation }) : this.wipe();
  }

  async #advance(desk: Desk): Promise<void> {
    const { automation } = desk;
    const dueAt = this.#keepSchedule(automation);
    // Of two runs in one task, one that has begun goes first, and else the older.
    const inOrder = this.#history.running.toSorted((a, b) => Number(a.turn === null) - Number(b.turn === null));
    const pursued = inOrder.filter((run) => inOrder.find(({ task }) => task === run.task) === run);
    const steps = await together(pursued.map((run) => this.#pursue(desk, run)));
    if (steps.some(({ ending, note }) => ending || note?.task)) return this.#agenda.resume("advance");
    const mayStart = !automation.pause && !(await this.#pauseIfFailing(automation));
    const opensAt = mayStart ? this.#startWaiting(automation) : Infinity;
    const looks = this.#history.running.map(({ ask, turn }) =>
      ask ? (turn === null ? BUSY_TASK_MS : LOOK_AGAIN_MS) : Infinity,
    );
    const wakeAt = Math.min(dueAt, opensAt, Date.now() + Math.min(...looks));
    if (Number.isFinite(wakeAt)) this.#agenda.schedule("wake", wakeAt - Date.now());
  }

  async #pursue(desk: Desk, run: RunRow): Promise<Step> {
    const step = await pursue(desk, { ...run, ownTree: run.resumes ? this.#history.ownTreeOf(run.task ?? "") : null });
    if (step.note) this.#history.note(run.id, step.note);
    if (step.ending) this.#history.end(run.id, step.ending);
    if (step.reply && run.ask) {
      this.#chores.addReply(run.ask.thread, step.reply, step.ending ? run.id : null);
      this.#planChores();
    }
    return step;
  }

  /** Gives when the daily limit lets the next one start, if that is what holds it back. */
  #startWaiting({ spec }: AutomationRow): number {
    for (let { next } = this.#history; next; { next } = this.#history) {
      const opensAt = this.#history.opensAt(spec.runsPerDay);
      if (opensAt > Date.now()) return opensAt;
      const earlier =
        next.ask && next.cause !== "review" ? (next.ask.task ?? this.#history.lastTaskOf(next.subject)) : undefined;
      const task = earlier ?? newId();
      this.#history.note(next.id, { status: "running", task, resumes: task === earlier, startedAt: Date.now() });
      this.#agenda.schedule("advance");
    }
    return Infinity;
  }

  async #doChores(desk: Desk): Promise<void> {
    const office = { ...desk, history: this.#history, chores: this.#chores, reportError: this.reportError };
    const taken = this.#chores.take(CHORES_AT_ONCE);
    const holds = await Promise.all(taken.map(async (chore) => (await doChore(office, chore)) ?? 0));
    if (holds.some(Boolean)) this.ctx.storage.kv.put(HELD_UNTIL, Math.max(...holds));
    if (taken.some(({ content }) => "signal" in content)) this.#agenda.schedule("advance");
    this.#planChores(taken.length === CHORES_AT_ONCE);
  }

  /** After a full round the next starts from the alarm, which has an allowance of calls of its own. */
  #planChores(isAfterFullRound = false): void {
    const { nextDueAt } = this.#chores;
    if (nextDueAt === undefined) return;
    const delayMs = Math.max(nextDueAt, this.ctx.storage.kv.get<number>(HELD_UNTIL) ?? 0) - Date.now();
    if (isAfterFullRound && delayMs <= 0) this.#agenda.resume("chores");
    else this.#agenda.schedule("chores", delayMs);
  }

  /** Adds the run that is due, if one is, and gives the time of the next. */
  #keepSchedule({ spec, pause }: AutomationRow): number {
    const { kv } = this.ctx.storage;
    const { isDue, next } = keepAppointment(
      kv.get<Appointment>(APPOINTMENT),
      pause ? undefined : spec.trigger,
      Date.now(),
    );
    if (next) kv.put(APPOINTMENT, next);
    else kv.delete(APPOINTMENT);
    if (isDue) {
      const isBusy = this.#history.running.length > 0 || this.#history.waiting > 0;
      const fate = isBusy ? ({ status: "skipped", endedAt: Date.now() } as const) : ({ status: "waiting" } as const);
      this.#history.add({ id: newId(), cause: "schedule", ...fate });
    }
    return next?.at ?? Number.POSITIVE_INFINITY;
  }

  async #pauseIfFailing(automation: AutomationRow): Promise<boolean> {
    const { team, spec, owner, changedAt } = automation;
    const last = this.#history.lastOfFailures(changedAt);
    // Whoever asks for a run hears of its failure, and one person's bad requests must not shut the others out.
    if (!last || isAsked(spec.trigger.kind)) return false;
    const cause = `paused after ${limits.failuresBeforePause} failed runs in a row`;
    if (last.task)
      await taskObject(this.env, team, last.task).warn(owner, `The automation "${spec.name}" is ${cause}.`);
    if (await pauseAutomation(this.env, automation, { at: Date.now(), problem: last.problem }))
      await record(this.env, team, BY_SLIPWAY, "automationChanged", `${spec.name}: ${cause}`);
    this.#agenda.schedule("advance");
    return true;
  }
}
