import { version } from "../../package.json";
import { APP_PAGE_TYPE } from "../../protocol/mcp-apps.ts";
import { guest, type Sandbox, type SandboxDescription } from "../sandbox/description.ts";

import type { Workspace } from "../snapshots/workspace.ts";
import type { AppServer } from "./app-server.ts";

/** Slipway takes diffs from checkpoints, and Codex would send its own after every edit. A server can flood its progress. */
const UNWANTED_NOTIFICATIONS = [
  "turn/diff/updated",
  "item/fileChange/patchUpdated",
  "item/reasoning/textDelta",
  "item/mcpToolCall/progress",
  "hook/started",
];

/** A sandbox that runs an app-server on a workspace, with these of its mounts read-only. */
export function appServerOn(workspace: Workspace, readOnly: string[] = []): SandboxDescription {
  workspace.confinement?.makeRoom();
  const mounts = workspace.mounts.map((mount) =>
    readOnly.includes(mount.target) ? { ...mount, writable: false } : mount,
  );
  return {
    ...workspace.world,
    isSystemReadOnly: readOnly.includes(guest.home),
    command: ["/bin/bash", `${guest.scripts}/app-server.sh`, workspace.repository, guest.codex, guest.codexHome],
    mounts: [
      ...mounts,
      { source: workspace.codexHome, target: guest.codexHome, writable: true },
      workspace.fitting.mount,
    ],
  };
}

/** Resolves when the app-server takes calls and its doors are open. If that fails, it is ended. */
export async function initialise(appServer: AppServer, sandbox: Sandbox): Promise<void> {
  const greeting = appServer.call("initialize", {
    clientInfo: { name: "slipway", title: "Slipway", version },
    capabilities: {
      experimentalApi: true,
      requestAttestation: false,
      optOutNotificationMethods: UNWANTED_NOTIFICATIONS,
      // Codex tells servers of MCP Apps only if its client says that it shows them.
      extensions: { "io.modelcontextprotocol/ui": { mimeTypes: [APP_PAGE_TYPE] } },
    },
  });
  try {
    await Promise.all([sandbox.ready, greeting.then(() => appServer.notify("initialized"))]);
  } catch (error) {
    await appServer.kill();
    throw error;
  }
}
