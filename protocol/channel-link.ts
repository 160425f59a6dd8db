import type { UndoRequest } from "./changes.ts";
import type { Bytes, Frame } from "./channel.ts";
import type { PushRequest } from "./delivery.ts";
import type { FileRequest } from "./files.ts";
import type { TaskInspection } from "./inspection.ts";
import type { AppRequest } from "./mcp-apps.ts";
import type { RememberRequest } from "./memory.ts";
import type { PreviewRequest } from "./previews.ts";
import type { ServiceRequest } from "./services.ts";
import type { ShellRequest, TerminalRequest } from "./terminals.ts";
import type { CallRequest } from "./voice.ts";
import type { ExploreRequest } from "./workflows.ts";

// Channels share a task's link as its binary frames: four bytes of channel number, one of kind, then the payload.

/** What a channel is opened for. */
export type ChannelRequest =
  | FileRequest
  | TerminalRequest
  | ServiceRequest
  | PreviewRequest
  | ShellRequest
  | GitRequest
  | ExploreRequest
  | TaskInspection
  | AppRequest
  | CallRequest
  | RememberRequest;

export type GitRequest =
  UndoRequest | PushRequest | { ask: "listRevisions" } | { ask: "lookAtRemotes"; branch: string };

/** `open` carries a ChannelRequest. `cut` says that the channel is gone, and that its client may open another. */
export type Parcel = { channel: number } & (
  | { kind: "open"; request: ChannelRequest }
  | { kind: "frame"; frame: Frame }
  | { kind: "cut" }
);

const HEADER_BYTES = 5;
const [OPEN, TEXT, BYTES, CUT] = [0, 1, 2, 3];

function contentOf(parcel: Parcel): [kind: number, payload: Frame] {
  if (parcel.kind === "open") return [OPEN, JSON.stringify(parcel.request)];
  if (parcel.kind === "cut") return [CUT, ""];
  return [typeof parcel.frame === "string" ? TEXT : BYTES, parcel.frame];
}

export function pack(parcel: Parcel): Bytes {
  const [kind, content] = contentOf(parcel);
  const payload = typeof content === "string" ? new TextEncoder().encode(content) : content;
  const packed = new Uint8Array(HEADER_BYTES + payload.length);
  new DataView(packed.buffer).setUint32(0, parcel.channel);
  packed[4] = kind;
  packed.set(payload, HEADER_BYTES);
  return packed;
}

export function unpack(packed: Bytes): Parcel {
  const channel = new DataView(packed.buffer, packed.byteOffset).getUint32(0);
  const payload = packed.subarray(HEADER_BYTES);
  if (packed[4] === BYTES) return { channel, kind: "frame", frame: payload };
  if (packed[4] === CUT) return { channel, kind: "cut" };
  const text = new TextDecoder().decode(payload);
  return packed[4] === OPEN
    ? { channel, kind: "open", request: JSON.parse(text) }
    : { channel, kind: "frame", frame: text };
}
