import http from "node:http";
import { onTestFinished } from "vitest";
import type { ModelAccess, Provider } from "../../protocol/models.ts";
import { listen, listenAt, testLookup } from "../egress/loopback.fixture.ts";
import { Network } from "../egress/network.ts";
import { type ScriptedModel, startScriptedModel } from "../scripted/server.ts";
import { Gateway } from "./gateway.ts";

export const KEY = "sk-test-0123456789/abcdefghij";

export function testNetwork(environment: NodeJS.ProcessEnv = {}): Network {
  return new Network({ allowPrivate: [], environment, lookup: testLookup });
}

export function providerAt(baseUrl: string, changes: Partial<Provider> = {}): Provider {
  return { kind: "provider", api: "responses", baseUrl, apiKey: KEY, model: null, trusted: true, ...changes };
}

export async function providerServing(handler: http.RequestListener): Promise<Provider> {
  return providerAt(`http://127.0.0.1:${await listen(http.createServer(handler))}/v1`);
}

export async function startModel(): Promise<ScriptedModel> {
  const model = await startScriptedModel({ apiKey: KEY });
  onTestFinished(() => model.close());
  return model;
}

export const frames = (...events: object[]): string =>
  events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");

export type OpenGateway = { gateway: Gateway; port: number; notices: string[] };

export async function openGateway(
  access: ModelAccess,
  { ready = Promise.resolve(), network = testNetwork() } = {},
): Promise<OpenGateway> {
  const gateway = new Gateway(network);
  const notices: string[] = [];
  const funding = {
    model: access,
    payer: { person: "payer", personal: false },
    allowance: { budgets: [], prices: [] },
  };
  gateway.open({ funding, ready, renew: async () => funding, onUse() {}, onNotice: (text) => notices.push(text) });
  return { gateway, port: await listenAt(gateway), notices };
}
