import { z } from "zod";
import { problemOf, SlipwayError } from "../../protocol/errors.ts";
import { newId } from "../../protocol/ids.ts";
import { type GeneratedImageItem, ImageQuality, ImageSize } from "../../protocol/image-generation.ts";
import { limits } from "../../protocol/limits.ts";
import type { Network } from "../egress/network.ts";
import type { GatewayTurn, ImageOrder } from "../gateway/turn.ts";
import type { Link } from "../link/link.ts";
import type { TurnEntries } from "../tasks/turn-entries.ts";
import { generateImage } from "./images-api.ts";

const Order = z.object({
  prompt: z.string().trim().min(1, "is empty").max(limits.imagePromptCharacters),
  wishes: z.object({ quality: ImageQuality, size: ImageSize }).partial(),
});

type Outcome = Omit<GeneratedImageItem, "type" | "id" | "isResult">;

/** Makes one turn's images, and puts each into the conversation. */
export class Drawing {
  readonly #network: Network;
  readonly #link: Link;
  readonly #entries: TurnEntries;
  readonly #atWork = new Set<Promise<unknown>>();

  constructor(network: Network, link: Link, entries: TurnEntries) {
    this.#network = network;
    this.#link = link;
    this.#entries = entries;
  }

  async draw(given: ImageOrder, turn: GatewayTurn): Promise<Uint8Array> {
    const { data: order, error } = Order.safeParse(given);
    if (!order) throw new SlipwayError("invalid_request", z.prettifyError(error), "No image was made.");
    if (this.#atWork.size >= limits.imagesAtOnce)
      throw new SlipwayError("line_full", `A task makes ${limits.imagesAtOnce} images at once.`, "Wait for one.");
    const work = this.#show(order, turn);
    this.#atWork.add(work);
    return work.finally(() => this.#atWork.delete(work));
  }

  /** An image that has been paid for is stored before its turn ends. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.#atWork);
  }

  async #show(order: z.infer<typeof Order>, turn: GatewayTurn): Promise<Uint8Array> {
    const id = newId();
    const put = (outcome: Outcome): void => {
      const state = outcome.status === "inProgress" ? "open" : "done";
      const item: GeneratedImageItem = { type: "generatedImage", id, isResult: true, ...outcome };
      this.#entries.put(id, { text: order.prompt, body: { kind: "item", item, state } }, state);
    };
    put({ status: "inProgress" });
    try {
      const { image, model } = await this.#make(order, turn);
      put({ status: "completed", model, blob: await this.#link.upload(image) });
      return image;
    } catch (error) {
      if (!turn.signal.aborted) put({ status: "failed", reason: problemOf(error).message });
      throw error;
    }
  }

  async #make(
    { prompt, wishes }: z.infer<typeof Order>,
    turn: GatewayTurn,
  ): Promise<{ image: Buffer<ArrayBuffer>; model: string }> {
    const { signal } = turn;
    const { funding, ...settings } = await this.#link.imageAccess(signal);
    const { model: provider, payer } = funding;
    const { model } = settings;
    if (provider.kind === "scripted")
      throw new SlipwayError("model_missing", "A scripted model makes no images.", "Connect a model.");
    turn.admit(model, funding);
    const image = await generateImage(this.#network, {
      ...settings,
      ...wishes,
      provider,
      prompt,
      signal,
      onUsage: (usage) => turn.meter(payer, { ...usage, model }, true),
    });
    return { image, model };
  }
}
