import fs from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { messageOf } from "../../protocol/errors.ts";
import type { Trial, TrialResult } from "../../protocol/inspection.ts";
import { Agent } from "../codex/agent.ts";
import { appServerOn } from "../codex/launch.ts";
import { listModels } from "../codex/models.ts";
import type { Site } from "../site.ts";
import type { Workspace } from "../snapshots/workspace.ts";
import { emptyWorkspace } from "./empty-workspace.ts";
import { dynamicTools } from "./thread.ts";

const PATIENCE_MS = 20_000;

/** Only at its start, and with this flag, does Codex refuse a key that it does not know. */
async function faultOfToml(workspace: Workspace, toml: string): Promise<TrialResult["fault"]> {
  fs.writeFileSync(path.join(workspace.codexHome, "config.toml"), toml);
  const description = appServerOn(workspace);
  const sandbox = workspace.site.launcher.launch({
    ...description,
    command: [...description.command, "--strict-config"],
  });
  const timer = setTimeout(sandbox.kill, PATIENCE_MS);
  sandbox.stdout.resume();
  sandbox.stdin.end();
  const [status, complaint] = await Promise.all([sandbox.exited, text(sandbox.stderr)]);
  clearTimeout(timer);
  if (status === 0) return null;
  const [, line, message] = /^Error: (?:\S+\.toml:(\d+):\d+: )?(.*)/ms.exec(complaint) ?? [];
  if (message === undefined) throw new Error(`Codex ended with status ${status}. ${complaint.slice(-1000)}`);
  return { line: line ? Number(line) : null, message: message.trim().slice(0, 1000) };
}

/** A schema that Codex cannot use would keep every thread from starting. */
async function faultOfTool(
  workspace: Workspace,
  tool: Extract<Trial, { tool: object }>["tool"],
): Promise<TrialResult["fault"]> {
  const { appServer, ready } = await Agent.launch(workspace);
  try {
    await ready;
    return await appServer.call("thread/start", { ephemeral: true, dynamicTools: dynamicTools([tool]) }).then(
      () => null,
      (error) => ({ line: null, message: messageOf(error).replace("Codex refused a request: ", "") }),
    );
  } finally {
    await appServer.kill();
  }
}

/** Has Codex judge something in a sandbox of its own. */
export async function tryOut(site: Site, team: string, trial: Trial): Promise<TrialResult> {
  const workspace = await emptyWorkspace(site, team);
  try {
    if ("tool" in trial) return { fault: await faultOfTool(workspace, trial.tool), models: [] };
    const fault = await faultOfToml(workspace, trial.toml);
    return { fault, models: fault || !trial.toml.includes("model") ? [] : await listModels(workspace) };
  } finally {
    await workspace.discard();
  }
}
