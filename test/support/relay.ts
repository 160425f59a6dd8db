import http from "node:http";

/** Has a scripted model answer a request that a stand-in provider has accepted. */
export function relayToModel(
  url: string,
  key: string,
  request: http.IncomingMessage,
  response: http.ServerResponse,
): void {
  const headers = { "content-type": "application/json", authorization: `Bearer ${key}` };
  const onward = http.request(`${url}/responses`, { method: "POST", headers }, (reply) =>
    reply.on("error", () => response.destroy()).pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
  );
  response.on("close", () => onward.destroy());
  request.pipe(onward).on("error", () => response.destroy());
}
