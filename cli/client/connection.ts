import { taskHref } from "../../protocol/addresses.ts";
import type { RouteName } from "../../protocol/api.ts";
import type { Chat } from "../../protocol/chats.ts";
import type { Fetch, Input } from "../../protocol/client.ts";
import type { LiveBuild } from "../../protocol/environments.ts";
import { problemOf, SlipwayError } from "../../protocol/errors.ts";
import { isItem } from "../../protocol/items.ts";
import type { Entry } from "../../protocol/journal.ts";
import type { SocketOptions } from "../../protocol/socket.ts";
import type { Task, TaskDetail, Turn } from "../../protocol/tasks.ts";
import type { Transcript } from "../../protocol/transcript.ts";
import { type Access, Edge } from "../edge.ts";
import type { OutageOptions } from "../outages.ts";
import { watch } from "../watch.ts";

/** What it takes to keep a channel open. */
export type ChannelAddress = Pick<SocketOptions, "url" | "WebSocket"> & OutageOptions;

/** What differs between the command line and a program that imports the client. */
export type Surroundings = Pick<OutageOptions, "onOutage"> & {
  /** Gives a WebSocket class that sends the token, or a promise of one. It is asked only once a socket is needed. */
  socketFor(token: string): unknown;
  fetch?: Fetch;
};

export type EndedTurn = {
  task: Task;
  turn: Turn;
  /** The agent's last message in the turn, uncut. */
  answer: string | null;
};

/** The API of one team. */
export class Connection extends Edge {
  readonly team: string;
  readonly #socketClass: () => unknown;
  readonly #onOutage: Surroundings["onOutage"];

  constructor(config: Access & { token: string; team: string }, { socketFor, fetch, onOutage }: Surroundings) {
    super(config, fetch);
    this.team = config.team;
    this.#socketClass = () => socketFor(config.token);
    this.#onOutage = onOutage;
  }

  pageOf(task: string): string {
    return this.url + taskHref(task);
  }

  /** The address of a task's routes. */
  at(task: string): { team: string; task: string } {
    return { team: this.team, task };
  }

  readTask(task: string): Promise<TaskDetail> {
    return this.call("GET /teams/:team/tasks/:task", this.at(task));
  }

  /** The task's journal, from its newest page or as far back as `reachesBack` asks. Throws if the task is deleted. */
  async *watchTask(
    task: string,
    reachesBack: (transcript: Transcript<Task>) => boolean = () => true,
  ): AsyncGenerator<Transcript<Task>> {
    const transcripts = watch<Task>({
      ...this.#socket("GET /teams/:team/tasks/:task/socket", this.at(task)),
      reachesBack: (transcript) => transcript.head.deleted || reachesBack(transcript),
      hint: `The task is saved. When Slipway is back, \`slipway task show ${task}\` tells how it went.`,
    });
    for await (const transcript of transcripts) {
      if (transcript.head.deleted) {
        throw new SlipwayError("not_found", `Task ${task} has been deleted.`, "Its conversation and files are gone.");
      }
      yield transcript;
    }
  }

  /** The task's journal, from the start of `turn`. */
  watchTurn(task: string, turn: number): AsyncGenerator<Transcript<Task>> {
    return this.watchTask(task, ({ entries: [oldest] }) => (oldest?.turn ?? 0) < turn);
  }

  /** Follows a turn to its final state, whichever that is. `onChange` hears of each state before that. */
  async waitForTurn(task: string, turn: number, onChange?: (transcript: Transcript<Task>) => void): Promise<EndedTurn> {
    for await (const transcript of this.watchTurn(task, turn)) {
      const { head, entries } = transcript;
      if (!(turn >= 1 && turn <= head.turn.number)) {
        throw new SlipwayError("not_found", `Task ${task} has no turn ${turn}.`, `Its newest is ${head.turn.number}.`);
      }
      const own = entries.filter((entry) => entry.turn === turn);
      for (const { body } of own) {
        if (body.kind === "turnEnd") return { task: head, turn: body.turn, answer: await this.#answerIn(task, own) };
      }
      onChange?.(transcript);
    }
    throw new Error("The task's journal ended before the turn did.");
  }

  async #answerIn(task: string, entries: Entry[]): Promise<string | null> {
    const message = entries.findLast(({ body }) => body.kind === "item" && isItem(body.item, "agentMessage"));
    if (!message?.whole) return message?.text ?? null;
    const address = { ...this.at(task), position: String(message.position) };
    return (await this.call("GET /teams/:team/tasks/:task/entries/:position", address)).text;
  }

  /** The chat's journal, from the start of `turn`. */
  watchChat(chat: string, reachesBack: (transcript: Transcript<Chat>) => boolean): AsyncGenerator<Transcript<Chat>> {
    return watch<Chat>({
      ...this.#socket("GET /teams/:team/chats/:chat/socket", { team: this.team, chat }),
      reachesBack,
      hint: `The chat is saved. When Slipway is back, \`slipway chat show ${chat}\` tells how it went.`,
    });
  }

  /** The build's journal, from its start. */
  watchBuild(id: string): AsyncGenerator<Transcript<LiveBuild>> {
    return watch<LiveBuild>({
      ...this.#socket("GET /teams/:team/builds/:build/socket", { team: this.team, build: id }),
      reachesBack: () => false,
      hint: "When Slipway is back, `slipway env list` tells how the build went.",
    });
  }

  terminalSocket(task: string, terminal: string): ChannelAddress {
    return {
      ...this.#socket("GET /teams/:team/tasks/:task/terminals/:terminal/socket", { ...this.at(task), terminal }),
      hint: `When Slipway is back: slipway terminal attach ${task} ${terminal}`,
    };
  }

  buildShellSocket(build: string): ChannelAddress {
    return {
      ...this.#socket("GET /teams/:team/builds/:build/terminal/socket", { team: this.team, build }),
      hint: "When Slipway is back, open it again.",
    };
  }

  /** Without an upgrade, a socket's route checks access and only then finds the request invalid. */
  #socket<Name extends RouteName>(name: Name, input: Input<Name>): Omit<ChannelAddress, "hint"> {
    const probe = (): Promise<unknown> =>
      this.attempt(name, input).catch((error: unknown) => {
        if (problemOf(error).code !== "invalid_request") throw error;
      });
    return { url: this.client.url(name, input), WebSocket: this.#socketClass(), probe, onOutage: this.#onOutage };
  }
}
