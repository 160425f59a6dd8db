import { z } from "zod";
import { version } from "../../package.json";
import { Gateway } from "../gateway/gateway.ts";
import { guest } from "../sandbox/description.ts";
import { tenantVariables } from "../sandbox/variables.ts";
import { waysOut } from "../sandbox/ways-out.ts";
import type { Workspace } from "../snapshots/workspace.ts";
import { AppServer, codexFailed } from "./app-server.ts";

const TurnPage = z.object({ data: z.array(z.object({ id: z.string() })), nextCursor: z.string().nullable() });
const ActiveGoal = z.object({ goal: z.object({ status: z.literal("active") }) });
const ThreadAnswer = z.object({ thread: z.object({ id: z.string().max(200) }) });

/** Slipway takes diffs from checkpoints, and Codex would send its own after every edit. */
const UNWANTED_NOTIFICATIONS = ["turn/diff/updated", "item/fileChange/patchUpdated", "item/reasoning/textDelta"];

export type Thread = { id: string; model: string };

/** A Codex app-server in a sandbox on one workspace, with that sandbox's ways out. It holds no secret. */
export class Agent {
  readonly appServer: AppServer;
  readonly gateway: Gateway;
  /** The repositories are mounted read-only, which no approval, rule or MCP server can get round. */
  readonly isReadOnly: boolean;
  /** Resolves when the app-server takes calls and its doors are open. */
  readonly ready: Promise<void>;
  onBlocked: (message: string) => void = () => {};
  #thread: Thread | undefined;
  readonly #workspace: Workspace;

  constructor(workspace: Workspace, isReadOnly = false) {
    const { site, build } = workspace;
    this.isReadOnly = isReadOnly;
    const mounts = workspace.mounts.map((mount) =>
      isReadOnly && mount.target === guest.workspace ? { ...mount, writable: false } : mount,
    );
    this.#workspace = workspace;
    this.gateway = new Gateway(site.network);
    const doors = waysOut(site.network, {
      hosts: build.spec.allowedHosts,
      onBlocked: ({ message }) => this.onBlocked(message),
    });
    const sandbox = site.launcher.launch({
      command: ["/bin/bash", `${guest.scripts}/app-server.sh`, workspace.repository, guest.codex, guest.codexHome],
      mounts: [...mounts, { source: workspace.path("codex"), target: guest.codexHome, writable: true }],
      variables: tenantVariables(build.spec.variables),
      doors: { ...doors, [guest.gatewayPort]: this.gateway },
    });
    this.appServer = new AppServer(sandbox);
    this.ready = Promise.all([sandbox.ready, this.#initialise()]).then(
      () => {},
      async (error) => {
        await this.appServer.kill();
        throw error;
      },
    );
  }

  /** The thread that is loaded, if any. */
  get thread(): Thread | undefined {
    return this.#thread;
  }

  /** A thread reads AGENTS.md once, so it must start after the workspace is at its commit. */
  async startThread(model: string): Promise<Thread> {
    if (this.#thread) await this.appServer.call("thread/unsubscribe", { threadId: this.#thread.id });
    return this.#adopt(await this.appServer.call("thread/start", this.#settings(model)), model);
  }

  /** Codex will not fork through a turn that a crash left open, but it will fork before the one that follows. */
  async forkThread(threadId: string, lastTurnId: string, model: string): Promise<Thread> {
    // Its turns can be listed only once this Codex has loaded it.
    await this.appServer.call("thread/resume", { threadId, excludeTurns: true, ...this.#settings(model) });
    const beforeTurnId = await this.#turnAfter(threadId, lastTurnId);
    const fork = await this.appServer.call("thread/fork", {
      threadId,
      beforeTurnId,
      excludeTurns: true,
      ...this.#settings(model),
    });
    await this.appServer.call("thread/unsubscribe", { threadId });
    return this.#adopt(fork, model);
  }

  async resumeThread(threadId: string, model: string, hasGoal: boolean): Promise<Thread> {
    // A goal that a crash left active would start a turn at once.
    if (hasGoal && ActiveGoal.safeParse(await this.appServer.call("thread/goal/get", { threadId })).success) {
      await this.appServer.call("thread/goal/set", { threadId, status: "paused" });
    }
    return this.#adopt(
      await this.appServer.call("thread/resume", { threadId, excludeTurns: true, ...this.#settings(model) }),
      model,
    );
  }

  async #turnAfter(threadId: string, turnId: string): Promise<string | undefined> {
    let later: string | undefined;
    let cursor: string | null = null;
    do {
      const params = { threadId, cursor, sortDirection: "desc", itemsView: "notLoaded" } as const;
      const page: z.infer<typeof TurnPage> = TurnPage.parse(await this.appServer.call("thread/turns/list", params));
      for (const { id } of page.data) {
        if (id === turnId) return later;
        later = id;
      }
      cursor = page.nextCursor;
    } while (cursor);
    throw codexFailed("Codex has no rollout of that turn.");
  }

  #adopt(answer: unknown, model: string): Thread {
    this.#thread = { id: ThreadAnswer.parse(answer).thread.id, model };
    return this.#thread;
  }

  /** A thread starts with the default permissions; each turn then states its own. */
  #settings(model: string): {
    cwd: string;
    model: string;
    approvalPolicy: "never";
    sandbox: "danger-full-access";
  } {
    return { cwd: this.#workspace.repository, model, approvalPolicy: "never", sandbox: "danger-full-access" };
  }

  async #initialise(): Promise<void> {
    await this.appServer.call("initialize", {
      clientInfo: { name: "slipway", title: "Slipway", version },
      capabilities: {
        experimentalApi: true,
        requestAttestation: false,
        optOutNotificationMethods: UNWANTED_NOTIFICATIONS,
      },
    });
    this.appServer.notify("initialized");
  }
}
