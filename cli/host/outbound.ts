import { once } from "node:events";
import http from "node:http";
import { HttpOptions_Style, type V4WorkerOptions } from "miniflare";
import { randomHex } from "../../protocol/ids.ts";
import { createRelay, type NetworkOptions } from "../../runner/index.ts";

export type Outbound = {
  /** To be run beside a Worker that names it as its `outboundService`, which cannot be a socket itself. */
  worker: V4WorkerOptions & { name: string };
  close(): void;
};

/**
 * The way out for the Worker's own `fetch`, under the runner's address rule. It listens on an abstract socket, which no
 * sandbox and no URL can name, and asks for a secret, because other accounts on the machine could. Requests wait
 * for `ready`.
 */
export async function openOutbound(options: NetworkOptions, ready?: Promise<void>): Promise<Outbound> {
  const [name, secret] = [`slipway-outbound-${randomHex(16)}`, randomHex(32)];
  const relay = createRelay(options);
  // workerd closes an idle connection itself. Closed from this side, it could take a request with it.
  const server = http.createServer({ keepAliveTimeout: 0, requireHostHeader: false }, async (request, response) => {
    await ready;
    if (request.headers["proxy-authorization"] === secret) relay(request, response);
    else response.destroy();
  });
  await once(server.listen(`\0${name}`), "listening");
  const injectRequestHeaders = [{ name: "proxy-authorization", value: secret }];
  const external = { address: `unix-abstract:${name}`, http: { style: HttpOptions_Style.PROXY, injectRequestHeaders } };
  return {
    worker: {
      name: "outbound",
      modules: true,
      script: "export default { fetch: (request, env) => env.RELAY.fetch(request) };",
      compatibilityDate: "2026-12-01",
      serviceBindings: { RELAY: { external } },
    },
    close: () => server.close().closeAllConnections(),
  };
}
