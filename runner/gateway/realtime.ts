import { addAbortListener } from "node:events";
import type http from "node:http";
import type { Duplex } from "node:stream";
import type { WebSocket } from "ws";
import { problemOf, SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { Provider } from "../../protocol/models.ts";
import { refuseConnection } from "../egress/door.ts";
import type { Network } from "../egress/network.ts";
import { openWebSocket, relayWebSocket, SocketRefused } from "../egress/websocket.ts";
import { AFTER_A_DROP } from "../voice/line.ts";
import { parseJson } from "./bounded-json.ts";
import { CallMeter } from "./call-meter.ts";
import { sourceFor } from "./exchange.ts";
import { connectionFailure, replyFailure, silenceFailure } from "./failures.ts";
import { confineCallEvent, forwardedHeaders } from "./model-request.ts";
import { CREDENTIALS, endpointOf } from "./provider.ts";
import type { GatewayTurn } from "./turn.ts";

export const REALTIME_PATH = "/v1/realtime";

/** A provider that answers no ping for this long is gone, though its connection may look open for minutes. */
const PING_MS = 10_000;
/** A WebSocket's code for an end without a word. */
const LOST = 1006;

export type Upgrade = { request: http.IncomingMessage; connection: Duplex; earlyBytes: Buffer; model: string };

async function dial(network: Network, provider: Provider, upgrade: Upgrade, wanted: AbortSignal): Promise<WebSocket> {
  const url = endpointOf(provider, "realtime");
  url.searchParams.set("model", upgrade.model);
  const headers = { ...forwardedHeaders(upgrade.request.headers), ...CREDENTIALS[provider.api](provider) };
  const source = sourceFor({ provider, api: "Realtime" });
  const timeout = AbortSignal.timeout(limits.providerConnectMs);
  const signal = AbortSignal.any([wanted, timeout]);
  try {
    const stream = await network.stream(url, provider.trusted ? "any" : "opened", signal);
    using _ = addAbortListener(signal, () => stream.destroy());
    return await openWebSocket(url.href, headers, stream);
  } catch (error) {
    if (error instanceof SocketRefused) throw replyFailure(source, { status: error.status, text: "" });
    throw timeout.aborted ? silenceFailure(source, limits.providerConnectMs) : connectionFailure(source, error);
  }
}

function keepWatch(remote: WebSocket): void {
  let isHeard = true;
  for (const sign of ["pong", "message"]) {
    remote.on(sign, () => {
      isHeard = true;
    });
  }
  const timer = setInterval(() => {
    if (isHeard) remote.ping();
    else remote.terminate();
    isHeard = false;
  }, PING_MS);
  remote.once("close", () => clearInterval(timer));
}

/** Carries a call between Codex and the provider, with the real key, for as long as its turn and its budget last. */
export async function relayCall(network: Network, turn: GatewayTurn, upgrade: Upgrade): Promise<void> {
  const { request, connection, earlyBytes, model } = upgrade;
  const { model: provider, payer } = turn.funding;
  const fail = (error: unknown): void => turn.options.onCallFailed?.(problemOf(error));
  try {
    if (provider.kind === "scripted")
      throw new SlipwayError("model_missing", "A scripted model holds no calls.", "Connect a model.");
    turn.admit(model);
    const remote = await dial(network, provider, upgrade, turn.signal);
    const { host, mask } = sourceFor({ provider });
    const meter = new CallMeter(model, (usage) => turn.meter(payer, usage, true));
    const end = (): void => {
      meter.settle();
      remote.terminate();
    };
    const listening = addAbortListener(turn.signal, end);
    remote.once("close", (code, reason) => {
      const said = mask.inMessage(String(reason));
      const what = code === LOST ? "can no longer be reached." : `ended it${said ? `: ${said}` : "."}`;
      fail(new SlipwayError("call_dropped", `The model provider at ${host} ${what}`, AFTER_A_DROP));
      meter.settle();
      listening[Symbol.dispose]();
    });
    keepWatch(remote);

    /** The connection keeps the key that it began with, so it may not outlast that key's right to pay. */
    const isFunded = (): boolean => {
      try {
        const { model: now } = turn.funding;
        if (now.kind !== "provider" || now.apiKey !== provider.apiKey)
          throw new SlipwayError("model_missing", "The model connection has changed.", "Call again.");
        for (const each of meter.models) turn.admit(each);
        return true;
      } catch (error) {
        fail(error);
        end();
        return false;
      }
    };
    relayWebSocket(request, connection, earlyBytes, {
      remote,
      outgoing(data) {
        const event = confineCallEvent(String(data));
        meter.sent(event);
        return event && isFunded() ? Buffer.from(JSON.stringify(event)) : undefined;
      },
      incoming(data) {
        meter.received(parseJson(String(data)));
        return Buffer.from(mask.inOutput(String(data)));
      },
    });
  } catch (error) {
    fail(error);
    refuseConnection(connection, 400, problemOf(error).message);
  }
}
