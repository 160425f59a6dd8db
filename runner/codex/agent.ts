import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { ThreadStartParams } from "../../protocol/codex/v2/ThreadStartParams.ts";
import { resolvePath } from "../../protocol/paths.ts";
import type { CodexConfig } from "../../protocol/turn-options.ts";
import { metadataOf } from "../files/codex-files.ts";
import type { Gateway } from "../gateway/gateway.ts";
import { guest, type Sandbox } from "../sandbox/description.ts";
import type { Workspace } from "../snapshots/workspace.ts";
import { AppServer, codexFailed } from "./app-server.ts";
import { briefingOf } from "./briefing.ts";
import { distrustOf } from "./distrust.ts";
import { appServerOn, initialise } from "./launch.ts";

const TurnPage = z.object({ data: z.array(z.object({ id: z.string() })), nextCursor: z.string().nullable() });
const ActiveGoal = z.object({ goal: z.object({ status: z.literal("active") }) });
const ThreadAnswer = z.object({ thread: z.object({ id: z.string().max(200) }) });

type ThreadSettings = Pick<
  ThreadStartParams,
  "cwd" | "model" | "approvalPolicy" | "sandbox" | "developerInstructions" | "config"
>;

export type Thread = { id: string; model: string; directory: string; config: CodexConfig };

/** A Codex app-server in a sandbox on one workspace, with that sandbox's ways out. It holds no secret. */
export class Agent {
  readonly appServer: AppServer;
  readonly gateway: Gateway;
  /** The repositories are mounted read-only, which no approval, rule or MCP server can get round. */
  readonly isReadOnly: boolean;
  /** Resolves when the app-server takes calls and its doors are open. */
  readonly ready: Promise<void>;
  /** Where the next thread that is started or loaded will work. */
  directory: string;
  /** What that thread gets on top of the configuration in its files. */
  config: CodexConfig = {};
  #thread: Thread | undefined;
  readonly #workspace: Workspace;

  private constructor(workspace: Workspace, sandbox: Sandbox, gateway: Gateway, isReadOnly: boolean) {
    this.#workspace = workspace;
    this.directory = workspace.repository;
    this.gateway = gateway;
    this.isReadOnly = isReadOnly;
    this.appServer = new AppServer(sandbox);
    this.ready = initialise(this.appServer, sandbox);
  }

  /** Resolves as soon as its process exists. */
  static async launch(workspace: Workspace, isReadOnly = false): Promise<Agent> {
    const { sandbox, gateway } = await workspace.network.join(
      appServerOn(workspace, isReadOnly ? [guest.workspace] : []),
    );
    return new Agent(workspace, sandbox, gateway, isReadOnly);
  }

  /** The absolute path of a directory of the repository, if the workspace has it. */
  async findDirectory(relative: string): Promise<string | undefined> {
    const directory = resolvePath(this.#workspace.repository, relative);
    if (directory === this.#workspace.repository) return directory;
    await this.ready;
    return (await metadataOf(this.appServer, directory).catch(() => undefined))?.isDirectory ? directory : undefined;
  }

  /** The thread that is loaded, if any. */
  get thread(): Thread | undefined {
    return this.#thread;
  }

  /** Whether the loaded thread was given another directory or configuration than the next one would be. */
  get isThreadStale(): boolean {
    const thread = this.#thread;
    return (
      thread !== undefined && (thread.directory !== this.directory || !isDeepStrictEqual(thread.config, this.config))
    );
  }

  /** A thread reads AGENTS.md once, so it must start after the workspace is at its commit. */
  async startThread(model: string): Promise<Thread> {
    if (this.#thread) await this.appServer.call("thread/unsubscribe", { threadId: this.#thread.id });
    return this.#adopt(await this.appServer.call("thread/start", await this.#settings(model)), model);
  }

  /** Codex will not fork through a turn that a crash left open, but it will fork before the one that follows. */
  async forkThread(threadId: string, lastTurnId: string, model: string): Promise<Thread> {
    // Its turns can be listed only once this Codex has loaded it.
    await this.appServer.call("thread/resume", { threadId, excludeTurns: true, ...(await this.#settings(model)) });
    const beforeTurnId = await this.#turnAfter(threadId, lastTurnId);
    const fork = await this.appServer.call("thread/fork", {
      threadId,
      beforeTurnId,
      excludeTurns: true,
      ...(await this.#settings(model)),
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
      await this.appServer.call("thread/resume", { threadId, excludeTurns: true, ...(await this.#settings(model)) }),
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
    this.#thread = { id: ThreadAnswer.parse(answer).thread.id, model, directory: this.directory, config: this.config };
    return this.#thread;
  }

  /** A thread starts with the default permissions; each turn then states its own. */
  async #settings(model: string): Promise<ThreadSettings> {
    const distrust = await distrustOf(this.#workspace);
    const { world, supply, build } = this.#workspace;
    // A standby's process was started before its task's variables were known.
    const set = Object.fromEntries(
      Object.keys(supply.provisions.variables).map((name) => [name, world.variables?.[name]]),
    );
    const { developer_instructions: instructions, shell_environment_policy: policy, ...config } = this.config;
    return {
      cwd: this.directory,
      model,
      approvalPolicy: "never",
      sandbox: "danger-full-access",
      developerInstructions:
        [briefingOf(build), distrust?.instructions, instructions].filter(Boolean).join("\n\n") || undefined,
      config: {
        ...config,
        ...distrust?.config,
        shell_environment_policy: { ...policy, set: { ...set, ...policy?.set } },
      } as ThreadSettings["config"],
    };
  }
}
