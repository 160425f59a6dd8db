import type { Channel } from "../../protocol/channel.ts";
import type { ChannelRequest } from "../../protocol/channel-link.ts";
import type { TaskInspection } from "../../protocol/inspection.ts";
import { findHooks } from "../extensions/findings.ts";
import { Servers } from "../extensions/servers.ts";
import { explore } from "../files/explore.ts";
import { TaskFiles } from "../files/task-files.ts";
import { Channels } from "../link/channels.ts";
import { AppVisits } from "../mcp-apps/visits.ts";
import { remember } from "../memory/keeper.ts";
import { servePreview } from "../services/preview.ts";
import type { Workspace } from "../snapshots/workspace.ts";
import { TaskTerminals } from "../terminals/task-terminals.ts";
import { Edits } from "./edits.ts";
import { type BetweenTurns, GitWork } from "./git-work.ts";
import type { TaskSandbox } from "./task-sandbox.ts";

export type VisitsOwner = {
  sandbox: TaskSandbox;
  betweenTurns: BetweenTurns;
  /** A channel or a terminal has begun or ended. */
  onChange(): void;
};

/** All that people do in a task's sandbox themselves: its files, its terminals, and the diff that follows from both. */
export class Visits {
  readonly channels: Channels;
  readonly terminals: TaskTerminals;
  readonly edits: Edits;
  readonly git: GitWork;
  hasHadAny = false;
  readonly #files: TaskFiles;
  readonly #apps: AppVisits;
  readonly #sandbox: TaskSandbox;
  readonly #workspace: () => Promise<Workspace>;

  constructor({ sandbox, betweenTurns, onChange }: VisitsOwner) {
    const { link } = sandbox;
    const workspace = (): Promise<Workspace> => sandbox.directory.workspace();
    this.#workspace = workspace;
    this.#sandbox = sandbox;
    this.edits = new Edits(sandbox, betweenTurns);
    this.git = new GitWork(sandbox, betweenTurns);
    this.#files = new TaskFiles({ repository: sandbox.repository, workspace, onEdit: () => this.edits.noteEdit() });
    this.#apps = new AppVisits(sandbox, () => this.edits.noteOutput());
    this.terminals = new TaskTerminals({
      async workspace() {
        const opened = await workspace();
        if (opened.services.areWanted) opened.services.start(link.signal).catch(() => {});
        return opened;
      },
      onActivity: () => this.edits.noteOutput(),
      onChange(terminals) {
        link.report({ type: "terminals", terminals });
        onChange();
      },
    });
    this.channels = new Channels({
      serve: (request, channel) => this.#serve(request, channel),
      send: (parcel) => link.pass(parcel),
      onChange,
    });
  }

  async end(): Promise<void> {
    await this.channels.cutAll();
    await Promise.all([this.terminals.stopAll(), this.endApps(), this.#files.close()]);
    this.git.stopLooking();
    await this.edits.flush();
  }

  endApps(): Promise<void> {
    return this.#apps.close();
  }

  #serve(request: ChannelRequest, channel: Channel<unknown>): Promise<unknown> {
    if (request.ask === "remember") return remember(this.#sandbox, request, channel);
    this.hasHadAny = true;
    switch (request.ask) {
      case "preview":
        return this.#serving((workspace) => servePreview(workspace, request, channel), request.method !== "GET");
      case "listServices":
      case "readServiceLog":
      case "restartService":
        return this.#serving(({ services }) => services.serve(request), request.ask === "restartService");
      case "undo":
      case "push":
      case "listRevisions":
      case "lookAtRemotes":
        return this.git.serve(request, channel);
      case "explore":
        return this.#workspace().then((workspace) => explore(workspace, request));
      case "listServers":
      case "listHooks":
        return this.#inspect(request);
      case "joinCall":
        return this.#sandbox.lines.of(request.turn).join(channel);
      case "app":
        return this.#apps.serve(request);
      case "openShell":
        return Promise.reject(new Error("Only a build has a shell of this kind."));
      default:
        return "id" in request ? this.terminals.serve(request, channel) : this.#files.serve(request, channel);
    }
  }

  async #inspect({ ask }: TaskInspection): Promise<object> {
    const workspace = await this.#workspace();
    await workspace.fitting.refresh();
    if (ask === "listHooks") return this.#files.use((appServer) => findHooks(appServer, workspace));
    const unstarted = (): Promise<object> =>
      this.#files.use((appServer) => new Servers(appServer, workspace, () => undefined).list());
    return { servers: await (this.#sandbox.servers?.list() ?? unstarted()) };
  }

  /** A server may write files, as it starts or for a request. */
  async #serving(serve: (workspace: Workspace) => Promise<unknown>, mayWrite: boolean): Promise<unknown> {
    const workspace = await this.#workspace();
    const mayStart = workspace.services.areWanted;
    try {
      return await serve(workspace);
    } finally {
      if (mayWrite || mayStart !== workspace.services.areWanted) this.edits.noteOutput();
    }
  }
}
