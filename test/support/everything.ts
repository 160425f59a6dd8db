import { randomUUID } from "node:crypto";
import fs from "node:fs";
import http from "node:http";
import { createRequire } from "node:module";
import path from "node:path";
import { buildSync } from "esbuild";
import { inCheckout } from "../../cli/checkout.ts";
import { listenOnLoopback } from "./ports.ts";

// The protocol's own reference server, over both transports.

const DIST = inCheckout("node_modules/@modelcontextprotocol/server-everything/dist");
const TRANSPORT = createRequire(`${DIST}/`).resolve("@modelcontextprotocol/sdk/server/streamableHttp.js");

export const EVERYTHING_STDIO = { type: "stdio", command: "node", args: ["everything/server/index.mjs"] } as const;

/** Files for a repository in which `EVERYTHING_STDIO` starts. */
export function everythingFiles(): Record<string, string> {
  const { outputFiles } = buildSync({
    entryPoints: [`${DIST}/transports/stdio.js`],
    bundle: true,
    write: false,
    platform: "node",
    format: "esm",
    banner: {
      js: 'import { createRequire as requiring } from "node:module"; const require = requiring(import.meta.url);',
    },
  });
  const docs = fs
    .readdirSync(`${DIST}/docs`)
    .map((name) => [`everything/docs/${name}`, fs.readFileSync(path.join(DIST, "docs", name), "utf8")]);
  return { "everything/server/index.mjs": outputFiles[0].text, ...Object.fromEntries(docs) };
}

/** Serves it over Streamable HTTP on loopback. `guard` gives true for a request that it has answered itself. */
export async function serveEverything(
  guard: (request: http.IncomingMessage, response: http.ServerResponse) => unknown = () => false,
) {
  const [{ createServer }, { StreamableHTTPServerTransport }] = await Promise.all([
    import(`${DIST}/server/index.js`),
    import(TRANSPORT),
  ]);
  const sessions = new Map();
  const server = http.createServer(async (request, response) => {
    if (await guard(request, response)) return;
    let transport = sessions.get(request.headers["mcp-session-id"]);
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id: string) => sessions.set(id, transport),
      });
      await createServer().server.connect(transport);
    }
    await transport.handleRequest(request, response);
  });
  const host = `127.0.0.1:${await listenOnLoopback(server)}`;
  return { host, url: `http://${host}/mcp`, close: () => server.close().closeAllConnections() };
}
