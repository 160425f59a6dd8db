import type { GeneratedImageItem, ImageSettings } from "../../protocol/image-generation.ts";
import type { EntryBody } from "../../protocol/journal.ts";
import { oneLine, table } from "../terminal.ts";

function describeSource({ source, baseUrl, keyEnding }: ImageSettings): string {
  if (source === "codex") return "codex (the connection that pays for the turn)";
  if (source === "chat") return "chat (the team's connection for chats)";
  return `separate (${baseUrl}${keyEnding ? `, key …${keyEnding}` : ""})`;
}

function describeLack({ source, lack }: ImageSettings): string {
  if (lack === "chatgpt") return "The team's connection is a ChatGPT sign-in, which has no Images API.";
  if (source === "separate") return "It has no key. Give one: slipway images set --key";
  return `The team has no such connection. Add one: slipway model set${source === "chat" ? " --kind chat" : ""}`;
}

export function describeImageSettings(settings: ImageSettings): string {
  const { enabled, model, quality, size, lack } = settings;
  return table([
    ["Images", enabled ? "on (tasks have the skill $image-generation)" : "off"],
    ["Source", describeSource(settings)],
    ...(lack ? [["Problem", describeLack(settings)]] : []),
    ["Model", model],
    ["Quality", quality],
    ["Size", size],
  ]);
}

export function imageIn(body: EntryBody): Partial<GeneratedImageItem> | undefined {
  return body.kind === "item" && body.item.type === "generatedImage" ? Object(body.item) : undefined;
}

/** Nothing for an entry of another kind. */
export function describeImage(body: EntryBody, prompt: string): string | undefined {
  const image = imageIn(body);
  if (!image || body.kind !== "item") return undefined;
  if (image.blob) return `Made an image: ${oneLine(prompt)}`;
  if (body.state === "open") return `Making an image: ${oneLine(prompt)}`;
  const why = body.state === "abandoned" ? "Its turn ended first." : "The provider gave no reason.";
  return `No image was made of "${oneLine(prompt, 60)}": ${oneLine(image.reason || why, 400)}`;
}
