import { isDeepStrictEqual } from "node:util";
import { SlipwayError } from "../../protocol/errors.ts";
import type { AppRequest } from "../../protocol/mcp-apps.ts";
import { Agent } from "../codex/agent.ts";
import type { OfferedTool, Servers } from "../extensions/servers.ts";
import type { TaskSandbox } from "../tasks/task-sandbox.ts";

const UNUSED_MS = 60_000;

/** `terms` is what it was launched with that the agent does not know itself. */
type Own = { agent: Agent; terms: unknown };

/** Codex makes any call that it is asked for, so the rules are kept here. */
function admit({ name, readOnly, isForApps }: OfferedTool, mayWrite: boolean): void {
  if (!isForApps)
    throw new SlipwayError("forbidden", `The server keeps ${name} from its apps.`, "Ask Codex to call it.");
  if (!readOnly && !mayWrite)
    throw new SlipwayError(
      "confirmation_needed",
      `The tool ${name} is not marked as read-only, so it may change things.`,
      "Ask again, as confirmed.",
    );
}

async function ask(servers: Servers, request: AppRequest): Promise<object> {
  const { server, isReadOnly } = request;
  switch (request.want) {
    case "resources":
      return { resources: (await servers.require(server)).resources };
    case "resource":
      return servers.readResource(request);
    case "call":
      return servers.callTool(request, (tool) => admit(tool, request.confirmed && !isReadOnly));
  }
}

/** What apps ask of their servers. The task's Codex is asked where it can be, since its servers have the turns' state. */
export class AppVisits {
  readonly #sandbox: TaskSandbox;
  readonly #onEdit: () => void;
  #own: Promise<Own | undefined> = Promise.resolve(undefined);
  #users = 0;
  #unusedTimer: NodeJS.Timeout | undefined;

  constructor(sandbox: TaskSandbox, onEdit: () => void) {
    this.#sandbox = sandbox;
    this.#onEdit = onEdit;
  }

  async serve(request: AppRequest): Promise<object> {
    clearTimeout(this.#unusedTimer);
    this.#users += 1;
    try {
      return await ask(this.#liveServers(request) ?? (await this.#ownServers(request)), request);
    } finally {
      // A server may write as it starts, and whatever it says of its tools.
      if (!request.isReadOnly) this.#onEdit();
      this.#users -= 1;
      if (this.#users === 0) this.#unusedTimer = setTimeout(() => void this.close(), UNUSED_MS).unref();
    }
  }

  async close(): Promise<void> {
    clearTimeout(this.#unusedTimer);
    const closing = this.#own;
    this.#own = Promise.resolve(undefined);
    await (await closing)?.agent.appServer.kill();
  }

  /** None that can write where the task may not, or that still have what a handover withdrew. */
  #liveServers(request: AppRequest): Servers | undefined {
    const { servers, isHeldToReading, hasStaleThread, hasStaleVariables } = this.#sandbox;
    if (hasStaleThread || hasStaleVariables) return undefined;
    if (request.isReadOnly) return isHeldToReading ? servers : undefined;
    // Codex stays read-only from a plan or a review until the next turn.
    return isHeldToReading && request.want === "call" && request.confirmed ? undefined : servers;
  }

  async #ownServers(request: AppRequest): Promise<Servers> {
    const obtaining = this.#own.then(async (own): Promise<Own> => {
      const terms = [request.isReadOnly, request.directory, this.#sandbox.supply.provisions.variables];
      if (own?.agent.appServer.isAlive && !own.agent.isThreadStale && isDeepStrictEqual(own.terms, terms)) return own;
      await own?.agent.appServer.kill();
      return { agent: await this.#launch(request), terms };
    });
    this.#own = obtaining.catch(() => undefined);
    return (await obtaining).agent.servers;
  }

  /** Its thread has no turn, so Codex writes none, and its gateway stays shut. */
  async #launch({ isReadOnly, directory }: AppRequest): Promise<Agent> {
    const agent = await Agent.launch(await this.#sandbox.directory.workspace(), isReadOnly);
    try {
      agent.directory = (await agent.findDirectory(directory)) ?? agent.directory;
      await agent.startThread(undefined);
      return agent;
    } catch (error) {
      await agent.appServer.kill();
      throw error;
    }
  }
}
