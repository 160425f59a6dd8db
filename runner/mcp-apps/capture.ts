import { hash } from "node:crypto";
import { z } from "zod";
import { messageOf } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import { AppCall, AppResult, TaskApp } from "../../protocol/mcp-apps.ts";
import type { Agent } from "../codex/agent.ts";
import type { Link } from "../link/link.ts";
import type { TurnEntries } from "../tasks/turn-entries.ts";
import { pageOf } from "./page.ts";

const Uri = TaskApp.shape.uri.startsWith("ui://");
const Called = z.object({
  type: z.literal("mcpToolCall"),
  server: TaskApp.shape.server,
  tool: z.string(),
  status: z.string(),
  arguments: AppCall.shape.arguments.catch({}),
  result: AppResult,
  mcpAppUi: z.object({ resourceUri: Uri }).nullish(),
  mcpAppResourceUri: Uri.nullish(),
});
const Completed = z.object({ threadId: z.string(), item: Called });

type Address = Pick<TaskApp, "id" | "server" | "uri">;
type StoredPage = Pick<TaskApp, "title" | "domains" | "blob">;
/** `waiting` is the newest call that has yet to be stored. It overtakes any before it. */
type Capture = { address: Address; page?: StoredPage; waiting?: AppCall | undefined; work: Promise<void> };
type Context = { agent: Agent; link: Link; entries: TurnEntries };

/** Stores the pages and results of a turn's tool calls at the edge, so that showing an app needs no runner. */
export class AppCapture {
  readonly #context: Context;
  readonly #captures = new Map<string, Capture>();
  readonly #stopListening: () => void;

  constructor(context: Context) {
    this.#context = context;
    this.#stopListening = context.agent.appServer.listen((method, params) => {
      const completed = method === "item/completed" ? Completed.safeParse(params).data : undefined;
      if (completed && completed.threadId === context.agent.thread?.id) this.#note(completed.item);
    });
  }

  async end(): Promise<void> {
    this.#stopListening();
    await Promise.all(this.#captures.values().map(({ work }) => work));
  }

  #note({ server, tool, status, arguments: given, result, mcpAppUi, mcpAppResourceUri }: z.infer<typeof Called>): void {
    const uri = mcpAppUi?.resourceUri ?? mcpAppResourceUri;
    if (!uri) return;
    const id = hash("sha256", JSON.stringify([server, uri])).slice(0, 12);
    const capture = this.#captures.get(id) ?? this.#begin({ id, server, uri });
    if (!capture) return;
    if (!capture.waiting) capture.work = capture.work.then(() => this.#show(capture));
    capture.waiting = { tool, arguments: given, result: { ...result, isError: status === "failed" } };
  }

  /** An app has one entry in a turn. That takes its place now, ahead of what Codex says next. */
  #begin(address: Address): Capture | undefined {
    if (this.#captures.size >= limits.appsPerTask) {
      this.#context.entries.notice("warning", `A turn can show ${limits.appsPerTask} apps, so the rest are left out.`);
      return undefined;
    }
    const capture = { address, work: Promise.resolve() };
    this.#captures.set(address.id, capture);
    this.#put(address, "", "open");
    return capture;
  }

  async #show(capture: Capture): Promise<void> {
    const { link, entries } = this.#context;
    const call = Buffer.from(JSON.stringify(capture.waiting));
    capture.waiting = undefined;
    try {
      if (call.length > limits.appPageBytes)
        throw new Error(`The tool's input and result are over ${limits.appPageBytes / 2 ** 20} MB.`);
      const [page, stored] = await Promise.all([capture.page ?? this.#storePage(capture.address), link.upload(call)]);
      capture.page = page;
      const app: TaskApp = { ...capture.address, ...page, call: stored, turn: entries.turn };
      entries.report({ type: "appShown", app });
      this.#put(app, "", "done");
    } catch (error) {
      const reason = messageOf(error).slice(0, 2000);
      if (capture.page) entries.notice("warning", `The app ${capture.page.title} was not updated. ${reason}`);
      else this.#put(capture.address, reason, "done");
    }
  }

  async #storePage({ server, uri }: Address): Promise<StoredPage> {
    const { agent, link } = this.#context;
    const { bytes, title, domains } = pageOf(await agent.servers.readResource({ server, uri }));
    return { title: title || server.slice(0, 100), domains, blob: await link.upload(bytes) };
  }

  /** `text` says why there is no page. */
  #put(app: Address, text: string, state: "open" | "done"): void {
    const item = { type: "app", isResult: true, ...app };
    this.#context.entries.put(`app ${app.id}`, { text, body: { kind: "item", item, state } }, state);
  }
}
