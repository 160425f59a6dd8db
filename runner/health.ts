import { once } from "node:events";
import http from "node:http";

/** For a container host's probes. A runner is live while it answers, also without an edge: a restart would not bring that back. */
export async function serveHealth(port: number, whyNotReady: () => string | undefined): Promise<void> {
  const server = http.createServer(({ url }, response) => {
    const cause = url === "/ready" ? whyNotReady() : undefined;
    const status = url !== "/live" && url !== "/ready" ? 404 : cause ? 503 : 200;
    response.writeHead(status, { "content-type": "text/plain" }).end(`${cause ?? http.STATUS_CODES[status]}\n`);
  });
  await once(server.listen(port), "listening");
}
