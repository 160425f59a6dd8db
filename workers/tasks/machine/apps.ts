import type { AppEffect, TaskApp } from "../../../protocol/mcp-apps.ts";
import type { Draft, Sender, TaskState } from "./state.ts";

export type AppState = object;

export function noteApp(_draft: Draft, _report: { app: TaskApp }): void {}

export function noteAppEffect(_draft: Draft, _command: Sender & { effect: AppEffect }): void {}

/** What apps want the model to know in the newest turn. */
export function appContextOf(_state: TaskState): string[] {
  return [];
}
