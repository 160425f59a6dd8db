import { z } from "zod";
import type { Activity } from "../../protocol/activity.ts";
import type { Agent } from "./agent.ts";
import { type Handlers, handle, on } from "./handlers.ts";

const REPORT_MS = 50;

const Clipped = z.string().transform((text) => text.slice(0, 300).toWellFormed());
const Tokens = z.number().int().nonnegative();

const Terminals = z.object({ data: z.array(z.object({ processId: Clipped, command: Clipped })) });

const Item = z.object({
  type: z.string(),
  text: Clipped.optional(),
  agentThreadId: Clipped.optional(),
  agentPath: Clipped.optional(),
  receiverThreadIds: z.array(Clipped).optional(),
  prompt: Clipped.nullish(),
});

type SubAgent = Activity["agents"][number];

/** Follows one app-server, between turns too, and reports its plan, sub-agents, background terminals and context. */
export class ActivityWatch {
  readonly #agent: Agent;
  readonly #report: (activity: Partial<Activity>) => void;
  readonly #agents = new Map<string, SubAgent>();
  #unreported: Partial<Activity> = {};
  #timer: NodeJS.Timeout | undefined;
  #terminals = "[]";

  readonly #handlers: Handlers<undefined> = {
    "turn/plan/updated": on(
      { threadId: z.string(), plan: z.array(z.object({ step: Clipped, status: Clipped })) },
      ({ threadId, plan }) => {
        if (this.#isMain(threadId)) this.#set({ steps: plan.slice(0, 100) });
      },
    ),
    "thread/tokenUsage/updated": on(
      {
        threadId: z.string(),
        tokenUsage: z.object({ last: z.object({ totalTokens: Tokens }), modelContextWindow: Tokens.nullable() }),
      },
      ({ threadId, tokenUsage }) => {
        if (this.#isMain(threadId))
          this.#set({ context: { tokens: tokenUsage.last.totalTokens, window: tokenUsage.modelContextWindow } });
      },
    ),
    "turn/started": on({ threadId: Clipped }, ({ threadId }) => this.#noteAgent(threadId, { status: "running" })),
    "turn/completed": on(
      { threadId: Clipped, turn: z.object({ status: z.enum(["completed", "failed", "interrupted"]).catch("failed") }) },
      ({ threadId, turn }) => this.#noteAgent(threadId, { status: turn.status }),
    ),
    "item/completed": on({ threadId: Clipped, item: Item }, ({ threadId, item }) => {
      if (item.type === "agentMessage") this.#noteAgent(threadId, { message: item.text });
      if (item.agentThreadId && item.agentPath)
        this.#noteAgent(item.agentThreadId, { name: item.agentPath.replace(/^\/root\//, "") });
      for (const id of item.receiverThreadIds ?? [])
        if (item.prompt && !this.#agents.get(id)?.name) this.#noteAgent(id, { name: item.prompt });
      if (item.type === "commandExecution" && this.#terminals !== "[]") void this.listTerminals();
    }),
  };

  constructor(agent: Agent, report: (activity: Partial<Activity>) => void) {
    this.#agent = agent;
    this.#report = report;
    agent.appServer.listen((method, params) => handle(this.#handlers, method, params, undefined));
    void agent.appServer.ended.then(() => {
      this.#showTerminals([]);
      this.flush();
    });
  }

  /** A call that fails finds nothing: the thread is not loaded, or the app-server is gone. */
  async listTerminals(): Promise<void> {
    const lists = await Promise.all(
      this.#threads.map(async (threadId) => {
        const answer = await this.#agent.appServer
          .call("thread/backgroundTerminals/list", { threadId })
          .catch(() => undefined);
        return Terminals.safeParse(answer).data?.data ?? [];
      }),
    );
    this.#showTerminals(
      lists
        .flat()
        .slice(0, 100)
        .map(({ processId, command }) => ({ id: processId, command })),
    );
  }

  async endTerminal(processId: string): Promise<void> {
    const { appServer } = this.#agent;
    await Promise.allSettled(
      this.#threads.map((threadId) => appServer.call("thread/backgroundTerminals/terminate", { threadId, processId })),
    );
    await this.listTerminals();
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (Object.keys(this.#unreported).length > 0) this.#report(this.#unreported);
    this.#unreported = {};
  }

  get #threads(): string[] {
    return this.#agent.thread ? [this.#agent.thread.id, ...this.#agents.keys()] : [];
  }

  #showTerminals(terminals: Activity["terminals"]): void {
    if (JSON.stringify(terminals) === this.#terminals) return;
    this.#terminals = JSON.stringify(terminals);
    this.#set({ terminals });
  }

  #noteAgent(id: string, change: Partial<SubAgent>): void {
    if (this.#isMain(id)) return;
    this.#agents.set(id, { id, name: "", status: "running", message: null, ...this.#agents.get(id), ...change });
    for (const old of [...this.#agents.keys()].slice(0, -50)) this.#agents.delete(old);
    this.#set({ agents: [...this.#agents.values()].map((agent) => ({ ...agent, name: agent.name || "Sub-agent" })) });
  }

  #isMain(threadId: string): boolean {
    return threadId === this.#agent.thread?.id;
  }

  #set(change: Partial<Activity>): void {
    Object.assign(this.#unreported, change);
    this.#timer ??= setTimeout(() => this.flush(), REPORT_MS);
  }
}
