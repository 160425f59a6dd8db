import type { Bytes } from "../../protocol/channel.ts";
import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import { t } from "../language/text.ts";
import { createStore } from "../sync/store.ts";
import captureUrl from "./capture.worklet.ts?worker&url";
import { chosenDevices, onChosen } from "./devices.ts";
import { levelOf } from "./pcm.ts";

/** Of the sample rate. What is higher than half of it would come out as noise. */
const HIGHEST_PITCH = 0.45;

const isMissing = (error: unknown): boolean =>
  error instanceof Error && ["NotFoundError", "OverconstrainedError"].includes(error.name);

function explained(error: unknown): SlipwayError {
  if (isMissing(error)) {
    return new SlipwayError("not_found", t("No microphone was found."), t("Connect one, and try again."));
  }
  if (error instanceof Error && error.name === "NotAllowedError") {
    const hint = t("Allow it for this site, beside the address bar, and for the browser in the system's settings.");
    return new SlipwayError("forbidden", t("The microphone was refused."), hint);
  }
  const message = t("The microphone could not be opened ({cause}).", { cause: messageOf(error) });
  const hint = t("Another program may be using it. Close that, or choose another microphone.");
  return new SlipwayError("wrong_state", message, hint);
}

/** The chosen microphone, or the system's if that one is gone. */
export async function openStream(id = chosenDevices.get().audioinput): Promise<MediaStream> {
  const audio = { deviceId: id ? { exact: id } : undefined, echoCancellation: true, noiseSuppression: true };
  try {
    return await navigator.mediaDevices.getUserMedia({ audio });
  } catch (error) {
    if (id && isMissing(error)) return openStream("");
    throw explained(error);
  }
}

export function stopStream(stream: MediaStream | undefined): void {
  for (const track of stream?.getTracks() ?? []) track.stop();
}

/** Gives frames of about 100 ms. It follows the choice of device, and takes the system's if its own is unplugged. */
export class Microphone {
  readonly level = createStore(0);
  readonly muted = createStore(false);
  /** Why it could not change to another device. */
  readonly trouble = createStore<Error | null>(null);
  readonly #rate: number;
  readonly #onFrame: (frame: Bytes) => void;
  readonly #onLost: (error: Error) => void;
  // At the device's own rate, since Firefox connects a microphone at no other.
  readonly #context = new AudioContext();
  readonly #filter: BiquadFilterNode;
  readonly #unsubscribe = onChosen("audioinput", () => this.#change());
  #source: MediaStreamAudioSourceNode | undefined;
  #requests = 0;
  #isClosed = false;

  /** `onLost` hears that its device is gone, and that no other could be opened. */
  constructor(rate: number, onFrame: (frame: Bytes) => void, onLost: (error: Error) => void) {
    this.#rate = rate;
    this.#onFrame = onFrame;
    this.#onLost = onLost;
    const frequency = HIGHEST_PITCH * Math.min(rate, this.#context.sampleRate);
    this.#filter = new BiquadFilterNode(this.#context, { frequency, channelCount: 1, channelCountMode: "explicit" });
  }

  async open(): Promise<void> {
    await Promise.all([this.#connect(), this.#context.audioWorklet.addModule(captureUrl)]);
    if (this.#isClosed) return;
    const capture = new AudioWorkletNode(this.#context, "capture", { processorOptions: { rate: this.#rate } });
    capture.port.onmessage = ({ data }: MessageEvent<Bytes>) => this.#hear(data);
    // It puts out silence. Not every browser runs a node that leads nowhere.
    this.#filter.connect(capture).connect(this.#context.destination);
    await this.#context.resume();
  }

  mute(muted: boolean): void {
    this.muted.set(muted);
    this.level.set(0);
    // Or the frame that is under way when it is unmuted would begin with what was said before.
    for (const track of this.#source?.mediaStream.getTracks() ?? []) track.enabled = !muted;
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#unsubscribe();
    stopStream(this.#source?.mediaStream);
    void this.#context.close();
  }

  #hear(frame: Bytes): void {
    if (this.#isClosed || this.muted.get()) return;
    this.level.set(levelOf(frame));
    this.#onFrame(frame);
  }

  #change(): void {
    this.trouble.set(null);
    this.#connect().catch((error: Error) => {
      const isLive = this.#source?.mediaStream.getTracks().some(({ readyState }) => readyState === "live");
      if (isLive) this.trouble.set(error);
      else this.#onLost(error);
    });
  }

  async #connect(): Promise<void> {
    const request = ++this.#requests;
    const stream = await openStream();
    // The browser may have asked for permission for a long time.
    if (this.#isClosed || request !== this.#requests) return stopStream(stream);
    stopStream(this.#source?.mediaStream);
    this.#source?.disconnect();
    this.#source = this.#context.createMediaStreamSource(stream);
    this.#source.connect(this.#filter);
    this.mute(this.muted.get());
    for (const track of stream.getTracks()) track.onended = () => this.#change();
  }
}
