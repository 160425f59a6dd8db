import { EnvironmentSpec } from "../../../protocol/environment-spec.ts";
import type { Problem } from "../../../protocol/errors.ts";
import type { TurnResult } from "../../../protocol/link.ts";
import type { Request } from "../../../protocol/requests.ts";
import type { TaskSeed } from "../../../workers/tasks/machine/create.ts";

export const author = { id: "test", name: "Test" };
export const base = { branch: "main", commit: null };

/** A task whose first message has the id and the prompt "first". */
export function taskSeed(now: number): TaskSeed {
  const spec = EnvironmentSpec.parse({ repositories: [{ url: "https://example.test/app.git" }] });
  return {
    id: "task",
    environment: "app",
    build: { team: "team", id: "build", environment: "app", spec },
    buildNumber: 1,
    models: [{ id: "model", name: "Model", description: "", isDefault: true, efforts: [], defaultEffort: "low" }],
    runner: "runner",
    requestedBranch: null,
    message: { id: "first", prompt: "first", attachments: [], author, at: now },
    settings: {},
    location: { project: null, group: null, directory: "." },
    goal: undefined,
  };
}

export function approval(id: string): Request {
  const choices = ["accept", "decline"].map((choice) => ({ id: choice, label: choice, accepts: choice === "accept" }));
  return { id, type: "command", title: "Run a command", fields: [], choices };
}

export function turnResult(status: TurnResult["status"], code?: Problem["code"]): TurnResult {
  return { status, problem: code ? { code, message: code, hint: "" } : null, usage: null, checks: [], changes: null };
}

export const funding = {
  model: { kind: "scripted" },
  payer: { person: author.id, personal: false },
  allowance: { budgets: [], prices: [] },
};

export const viewerPass = { person: author, credential: "credential", permission: "read", expiresAt: null };
