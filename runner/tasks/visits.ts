import type { Channel } from "../../protocol/channel.ts";
import type { ChannelRequest } from "../../protocol/channel-link.ts";
import { TaskFiles } from "../files/task-files.ts";
import { Channels } from "../link/channels.ts";
import type { Link } from "../link/link.ts";
import type { Workspace } from "../snapshots/workspace.ts";
import { TaskTerminals } from "../terminals/task-terminals.ts";
import { Edits } from "./edits.ts";
import type { TaskSandbox } from "./task-sandbox.ts";

export type VisitsOwner = {
  sandbox: TaskSandbox;
  link: Link;
  betweenTurns(step: () => Promise<void>): Promise<void>;
  /** A channel or a terminal has begun or ended. */
  onChange(): void;
};

/** All that people do in a task's sandbox themselves: its files, its terminals, and the diff that follows from both. */
export class Visits {
  readonly channels: Channels;
  readonly terminals: TaskTerminals;
  readonly edits: Edits;
  hasHadAny = false;
  readonly #files: TaskFiles;

  constructor({ sandbox, link, betweenTurns, onChange }: VisitsOwner) {
    const workspace = (): Promise<Workspace> => sandbox.directory.workspace();
    this.edits = new Edits(sandbox, link, betweenTurns);
    this.#files = new TaskFiles({ repository: sandbox.repository, workspace, onEdit: () => this.edits.noteEdit() });
    this.terminals = new TaskTerminals({
      workspace,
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
    await Promise.all([this.terminals.stopAll(), this.#files.close()]);
    await this.edits.flush();
  }

  #serve(request: ChannelRequest, channel: Channel<unknown>): Promise<unknown> {
    this.hasHadAny = true;
    return "id" in request ? this.terminals.serve(request, channel) : this.#files.serve(request, channel);
  }
}
