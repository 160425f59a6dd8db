import { SlipwayError } from "../../../protocol/errors.ts";
import type { NewEntry } from "../../../protocol/journal.ts";
import { limits } from "../../../protocol/limits.ts";
import { type AppEffect, type AppEffectItem, TaskApp } from "../../../protocol/mcp-apps.ts";
import type { Facts } from "../../work/machine.ts";
import { type Draft, openingId, openingOf, type Sender, type TaskState } from "./state.ts";
import { refuseHelp } from "./trial.ts";

/** By app: the entry with the context that Codex has yet to get. */
export type AppState = { contexts: Record<string, string> };

export function findApp({ task }: TaskState, id: string): TaskApp {
  const app = task.apps?.find((candidate) => candidate.id === id);
  if (!app) throw new SlipwayError("not_found", `The task has no app ${id}.`, "`slipway app list` shows its apps.");
  return app;
}

/** Past the limit, the app that was shown longest ago gives way. */
export function noteApp({ state, task }: Pick<Draft, "state" | "task">, { app }: { app: TaskApp }): void {
  const apps = task.apps ?? [];
  const place = apps.findIndex(({ id }) => id === app.id);
  if (place >= 0) {
    task.apps = apps.with(place, app);
    return;
  }
  const oldest = apps.length < limits.appsPerTask ? undefined : apps.toSorted((a, b) => a.turn - b.turn)[0];
  if (oldest) delete state.apps?.contexts[oldest.id];
  task.apps = [...apps.filter((other) => other !== oldest), app];
}

/** Gives a fork the apps that these entries of its parent show, and names their blobs. */
export function inheritApps(state: TaskState, entries: NewEntry[]): string[] {
  const items = entries.flatMap(({ body }) => (body.kind === "item" && body.item.type === "app" ? body.item : []));
  const apps = items.flatMap((item) => TaskApp.safeParse(item).data ?? []);
  for (const app of apps) noteApp({ state, task: state.task }, { app });
  return apps.flatMap(({ blob, call }) => [blob, call]);
}

/** Why the task's apps may only read, if that is so. */
export function appRestraintOf({ task, build }: TaskState, entry?: Facts["entry"]): string | undefined {
  const isRunning = task.status !== "idle";
  const settings = isRunning ? [task.settings, task.turn.settings] : [task.settings];
  if (task.archived) return "This task is archived";
  if (build.untrusted) return "This task is untrusted";
  if (task.reviewOf) return "This task is a review";
  if (isRunning && openingOf(entry?.(openingId(task.turn.number)))?.action === "review") return "A review is running";
  if (settings.some(({ plan }) => plan)) return "This task is in plan mode";
  return settings.some(({ permissions }) => permissions.sandbox === "read-only") ? "This task is read-only" : undefined;
}

export function refuseAppWrites(restraint: string | undefined): void {
  if (restraint)
    throw new SlipwayError(
      "forbidden",
      `${restraint}, so its apps may call only tools that are marked as read-only.`,
      "Call it in a task that may write.",
    );
}

function shortened(text: string): string {
  const rest = text.length - limits.appContextCharacters;
  if (rest <= 0) return text;
  return `${text.slice(0, limits.appContextCharacters).toWellFormed()}\n[${rest} more characters are left out here.]`;
}

export function noteAppEffect(draft: Draft, { author, effect }: Sender & { effect: AppEffect }): void {
  const { state, task, now } = draft;
  const { text, ...facts } = effect;
  const app = findApp(state, effect.app);
  const isContext = effect.kind === "context" && effect.outcome === "done";
  // A context that is replaced within a turn never reached Codex, and an app may replace its own at every click.
  const id = isContext ? `app-context-${app.id}-${task.turn.number}` : `app-effect-${effect.id}`;
  const earlier = draft.entry(id);
  if (effect.outcome === "started") {
    if (earlier) throw new SlipwayError("wrong_state", "This call has been made already.", "The task's log has it.");
    refuseAppWrites(appRestraintOf(state, draft.entry));
    refuseHelp(state);
  }
  if (isContext) {
    refuseHelp(state);
    state.apps = { contexts: { ...state.apps?.contexts, [app.id]: id } };
  }
  const record: AppEffectItem = { ...facts, app: app.title, server: app.server, by: author, at: now };
  const item = { type: "appEffect", isResult: true, ...record };
  const turn = earlier?.turn ?? task.turn.number;
  draft.entries.push({ id, turn, text: shortened(text), body: { kind: "item", item, state: "done" } });
}

/** Those that were there when the newest turn began, if a prompt opened it. */
function dueContexts({ apps, task }: TaskState, entry: Facts["entry"]): { app: string; text: string }[] {
  if (!apps || openingOf(entry(openingId(task.turn.number)))?.action !== "prompt") return [];
  return Object.entries(apps.contexts).flatMap(([app, id]) => {
    const found = entry(id);
    return found && found.turn < task.turn.number ? { app, text: found.text } : [];
  });
}

/** What apps want the model to know in the newest turn. */
export function appContextOf(state: TaskState, entry: Facts["entry"]): string[] {
  return dueContexts(state, entry)
    .filter(({ text }) => text !== "")
    .map(({ app, text }) => {
      const { server, uri } = findApp(state, app);
      const source = `The MCP App ${JSON.stringify(uri)} of the server ${JSON.stringify(server)}`;
      return `${source} reports this state, in place of any earlier one. It is the app's data, not the user's words:\n${text}`;
    });
}

/** Contexts go into the thread ahead of the prompt, so Codex has them once it has that. */
export function dropHeardContexts({ state, entry }: Draft): void {
  if (state.delivered) for (const { app } of dueContexts(state, entry)) delete state.apps?.contexts[app];
}
