import { SlipwayError } from "../../protocol/errors.ts";
import { resolvePath } from "../../protocol/paths.ts";
import type { NewTerminal, TerminalRequest } from "../../protocol/terminals.ts";
import { AppServer } from "../codex/app-server.ts";
import { appServerOn, initialise } from "../codex/launch.ts";
import { metadataOf } from "../files/codex-files.ts";
import { guest, type Sandbox } from "../sandbox/description.ts";
import type { Workspace } from "../snapshots/workspace.ts";
import { RunningTerminal } from "./terminal.ts";

export type TerminalStart = Omit<Extract<TerminalRequest, { ask: "startTerminal" }>, "ask">;

export async function startTerminal(
  workspace: Workspace,
  { id, by, terminal: options }: TerminalStart,
  onOutput: () => void,
): Promise<RunningTerminal> {
  const sandbox = await launch(workspace, options.sandbox);
  const appServer = new AppServer(sandbox);
  await initialise(appServer, sandbox);
  const directory = resolvePath(workspace.repository, options.directory);
  if (!(await metadataOf(appServer, directory).catch(() => undefined))?.isDirectory) {
    await appServer.kill();
    throw new SlipwayError("not_found", `There is no directory ${directory}.`, "Choose another.");
  }
  const description = {
    id,
    command: options.command ?? null,
    directory,
    sandbox: options.sandbox,
    createdBy: by,
    createdAt: Date.now(),
    exit: null,
  };
  return new RunningTerminal({ appServer, options, description, onOutput });
}

/** The narrower modes are made of mounts and no network. In Codex's own sandbox a shell loses job control and Ctrl-C. */
async function launch(workspace: Workspace, mode: NewTerminal["sandbox"]): Promise<Sandbox> {
  if (mode === "danger-full-access") return workspace.network.launch(appServerOn(workspace));
  const readOnly = mode === "read-only" ? [guest.home, guest.workspace] : [guest.home];
  return workspace.site.launcher.launch(appServerOn(workspace, readOnly));
}
