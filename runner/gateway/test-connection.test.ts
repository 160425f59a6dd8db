import type http from "node:http";
import https from "node:https";
import net from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { limits } from "../../protocol/limits.ts";
import type { Provider } from "../../protocol/models.ts";
import { listen, selfSigned, vacatedPort } from "../egress/loopback.fixture.ts";
import { frames, KEY, providerAt, providerServing, startModel, testNetwork } from "./gateway.fixture.ts";
import { testConnection } from "./test-connection.ts";

async function verdict(provider: Provider, environment?: NodeJS.ProcessEnv): Promise<string> {
  const { problem } = await testConnection(testNetwork(environment), provider);
  return problem ? `${problem.code}: ${problem.message} ${problem.hint}` : "works";
}

const error = (code: string, message: string): string => JSON.stringify({ error: { code, message } });

test("a working connection costs one tiny request", async () => {
  const model = await startModel();
  expect(await verdict(providerAt(model.url, { model: "mine" }))).toBe("works");
  expect(model.requests).toMatchObject([{ body: { model: "mine", max_output_tokens: 16, store: false } }]);
});

test("a wrong key, however short, is named and not quoted", async () => {
  const { url } = await startModel();
  expect(await verdict(providerAt(url, { apiKey: "oops" }))).toMatch(
    /^model_key_rejected.*127.0.0.1.*provided: \[key hidden\]/,
  );
});

test.each<[number, http.OutgoingHttpHeaders, string, RegExp]>([
  [404, {}, "", /^model_refused.*HTTP 404.*model name.*base URL/],
  [404, {}, error("model_not_found", "No such model."), /^model_refused.*does not offer the model.*No such model/],
  [429, {}, error("insufficient_quota", "Pay up."), /^rate_limited.*no credit.*Pay up/],
  [400, {}, '{"detail":"Odd."}', /^model_refused.*\(HTTP 400\): Odd\./],
  [403, {}, "<html>Blocked</html>", /^model_refused.*a web page\)\. Check the base URL/],
  [503, {}, `${"x".repeat(390)} ${KEY}`, /^model_unreachable.*HTTP 503.*x \[key hidd…/],
  [307, { location: "/v2" }, "", /^model_refused.*redirects to \/v2/],
  [200, { "content-type": "text/html" }, "<!doctype html>", /^model_refused.*a web page.*base URL/],
  [200, { "content-type": "application/json" }, '{"ok":true}', /^model_refused.*not with a Responses stream/],
  [200, { "content-encoding": "gzip" }, "", /^model_refused.*compressed/],
  [200, {}, frames({ object: "chat.completion.chunk" }), /^model_refused.*not with a Responses stream/],
  [200, {}, frames({ type: "response.created" }, { type: "error", error: { message: "No credit." } }), /No credit/],
  [200, {}, frames({ type: "response.created" }), /^model_unreachable.*broke off/],
  [200, {}, frames({ type: "response.incomplete" }), /^works$/],
])("answer %#, with status %i, is explained", async (status, headers, body, expected) => {
  const provider = await providerServing((_request, response) => response.writeHead(status, headers).end(body));
  expect(await verdict(provider)).toMatch(expected);
});

test("an address that cannot be reached is explained", async () => {
  const { url } = await startModel();
  const untrusted = `https://127.0.0.1:${await listen(https.createServer(selfSigned()))}/v1`;
  expect(await verdict(providerAt("https://unknown.test/v1"))).toMatch(/^model_unreachable.*unknown.test: DNS/);
  expect(await verdict(providerAt(`http://127.0.0.1:${await vacatedPort()}/v1`))).toMatch(/was refused/);
  expect(await verdict(providerAt(untrusted))).toMatch(/TLS.*self-signed.*NODE_EXTRA_CA_CERTS/);
  expect(await verdict(providerAt(url.replace("http", "https")))).toMatch(/TLS.*serves HTTPS/);
  expect(await verdict(providerAt(url, { trusted: false }))).toMatch(/^address_refused.*--allow-private 127.0.0.1:/);
});

test("HTTPS goes through the runner's own proxy, and the certificate must fit the name", async () => {
  const certificate = selfSigned();
  const port = await listen(
    https.createServer(certificate, (_request, response) => response.end(frames({ type: "response.completed" }))),
  );
  const upstream = https.createServer(certificate).on("connect", (_request, socket) => {
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(net.connect(port, "127.0.0.1").on("error", () => {})).pipe(socket);
  });
  const environment = { HTTPS_PROXY: `https://127.0.0.1:${await listen(upstream)}`, SSL_CERT_FILE: certificate.file };
  expect(await verdict(providerAt(`https://origin.test:${await vacatedPort()}/v1`), environment)).toBe("works");
  expect(await verdict(providerAt("https://far.test/v1"), environment)).toMatch(/TLS.*does not match/);
});

test("a provider that takes no token cap is asked without one", async () => {
  const provider = await providerServing(async (request, response) => {
    if (!(await text(request)).includes("max_output_tokens")) response.end(frames({ type: "response.completed" }));
    else response.writeHead(400).end('{"detail":"Unsupported parameter: max_output_tokens"}');
  });
  expect(await verdict(provider)).toBe("works");
});

test("a provider that never answers times out", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const provider = await providerServing(() => vi.advanceTimersByTime(limits.remoteAnswerMs));
  expect(await verdict(provider)).toMatch(/^model_unreachable.*sent nothing for 15 s/);
});
