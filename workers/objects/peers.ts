import type { ConnectionContext } from "partyserver";
import type { ChannelRequest } from "../../protocol/channel-link.ts";
import type { Pass } from "./passes.ts";

/** Who is at the other end of an object's socket. The Worker decides it; nothing of the client's request gets through. */
export type Peer =
  | { role: "viewer"; pass: Pass }
  | { role: "member"; pass: Pass; closed: string[] }
  | { role: "channel"; pass: Pass; channel: number; request: ChannelRequest }
  | { role: "runner"; runner: string; team: string; epoch?: number };

/** Runners ping every 10 s, so one that has been silent for this long is missing. */
export const RUNNER_PING_MS = 30_000;
/** How often an object looks for missing runners. */
export const WATCH_MS = 15_000;

const PEER_HEADER = "slipway-peer";

export function connect(object: Pick<Fetcher, "fetch">, peer: Peer): Promise<Response> {
  return object.fetch("https://object/", {
    headers: { upgrade: "websocket", [PEER_HEADER]: encodeURIComponent(JSON.stringify(peer)) },
  });
}

export function peerOf({ request }: ConnectionContext): Peer {
  return JSON.parse(decodeURIComponent(request.headers.get(PEER_HEADER) ?? ""));
}

/** How long ago a peer last pinged, or connected if it has not pinged yet. */
export function silenceMs(
  ctx: DurableObjectState,
  connection: WebSocket & { state: { connectedAt: number } | null },
): number {
  const lastPing = ctx.getWebSocketAutoResponseTimestamp(connection)?.getTime();
  return Date.now() - (lastPing ?? connection.state?.connectedAt ?? 0);
}
