import type { Bytes } from "../../protocol/channel.ts";
import { type Problem, problemOf } from "../../protocol/errors.ts";
import { type ChannelFollower, followChannel } from "../../protocol/follow-channel.ts";
import { limits } from "../../protocol/limits.ts";
import type { Task } from "../../protocol/tasks.ts";
import type { CallCommand, CallEvent } from "../../protocol/voice.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { sendOnce } from "../sync/commands.ts";
import { watchSocket } from "../sync/sockets.ts";
import { createStore } from "../sync/store.ts";
import { Microphone } from "./microphone.ts";
import { CALL_RATE, SAMPLE_BYTES } from "./pcm.ts";
import { Speaker } from "./speaker.ts";

/** On a slow link, sound beyond these frames is dropped: it would be stale by the time that it left. */
const WAITING_FRAMES = 5;

/** The runner may notice a lost socket later than the page does, and waits from then on. */
const GIVE_UP_MS = 2 * limits.callRejoinMs;

export type CallState =
  { phase: "connecting" | "live" | "reconnecting" } | { phase: "ended"; problem: Problem | undefined };

/** The caller's end of a call. It begins as it is made. */
export class Call {
  readonly state = createStore<CallState>({ phase: "connecting" });
  readonly microphone = new Microphone(
    CALL_RATE,
    (frame) => void this.#send(frame),
    (error) => this.leave(problemOf(error)),
  );
  /** The call's turn, once it has one. */
  readonly turn = createStore<number | undefined>(undefined);
  readonly #address: { team: string; task: string };
  #speaker: Speaker | undefined;
  #channel: ChannelFollower<CallCommand> | undefined;
  #closeChannel: (() => void) | undefined;
  #waitingFrames = 0;
  #giveUp: ReturnType<typeof setTimeout> | undefined;

  constructor(team: string, task: string) {
    this.#address = { team, task };
    this.#begin().catch((error: unknown) => this.#end(problemOf(error)));
  }

  mute(muted: boolean): void {
    this.microphone.mute(muted);
    // The model answers when it hears a pause, so without this second it would wait for the rest of the sentence.
    if (muted) void this.#send(new Uint8Array(CALL_RATE * SAMPLE_BYTES));
  }

  /** Hangs up. */
  leave(problem?: Problem): void {
    if (this.#is("live")) this.#channel?.send({ type: "hangUp" });
    else if (this.#is("connecting") && this.turn.get() !== undefined) this.#stopTurn();
    this.#end(problem);
  }

  /** A turn can end without a word on the channel, as when it fails before the caller has joined. */
  follow({ turn }: Task): void {
    const own = this.turn.get();
    if (own === undefined || turn.number < own) return;
    if (turn.number > own) this.#end(undefined);
    else if (turn.status !== "running") this.#end(turn.problem ?? undefined);
  }

  #is(phase: CallState["phase"]): boolean {
    return this.state.get().phase === phase;
  }

  async #begin(): Promise<void> {
    await this.microphone.open();
    if (this.#is("ended")) return;
    await sendOnce(async (keys) => {
      const task = await client.call("POST /teams/:team/tasks/:task/call", { ...this.#address, ...keys });
      this.turn.set(task.turn.number);
    });
    if (this.#is("ended")) return this.#stopTurn();
    this.#speaker = new Speaker();
    this.#channel = followChannel<CallEvent, CallCommand>({
      url: client.url("GET /teams/:team/tasks/:task/call/socket", this.#address),
      onBytes: (bytes) => this.#speaker?.play(bytes),
      onMessage: (event) => this.#hear(event),
      onStatus: (connected) => connected || this.#lose(),
      onEnd: (problem) => this.#end(problem),
    });
    this.#closeChannel = watchSocket(this.#channel);
  }

  /** There is no channel to hang up on yet. If this fails, the turn ends by itself, since nobody joins it. */
  #stopTurn(): void {
    sendOnce((keys) => client.call("POST /teams/:team/tasks/:task/stop", { ...this.#address, ...keys })).catch(
      () => {},
    );
  }

  #hear({ type }: CallEvent): void {
    if (type === "interrupted") this.#speaker?.dropUnplayed();
    if (type !== "live") return;
    clearTimeout(this.#giveUp);
    this.state.set({ phase: "live" });
  }

  async #send(frame: Bytes): Promise<void> {
    if (!this.#is("live") || this.#waitingFrames >= WAITING_FRAMES) return;
    this.#waitingFrames += 1;
    await this.#channel?.write(frame);
    this.#waitingFrames -= 1;
  }

  #lose(): void {
    if (!this.#is("live")) return;
    this.state.set({ phase: "reconnecting" });
    const message = t("The connection to the call was lost.");
    const hint = t("Its transcript is kept. Check that you are online, and start another call.");
    this.#giveUp = setTimeout(() => this.#end({ code: "call_dropped", message, hint }), GIVE_UP_MS);
  }

  #end(problem: Problem | undefined): void {
    if (this.#is("ended")) return;
    this.state.set({ phase: "ended", problem });
    clearTimeout(this.#giveUp);
    this.microphone.close();
    this.#speaker?.close();
    this.#closeChannel?.();
  }
}
