import http from "node:http";
import type net from "node:net";
import type { Channel } from "../../protocol/channel.ts";
import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import {
  closingOf,
  closingPacket,
  type PreviewNotice,
  type PreviewRequest,
  packet,
  readPackets,
} from "../../protocol/previews.ts";
import { endToEnd } from "../egress/forward.ts";
import { replyTo } from "../egress/reply.ts";
import { openWebSocket } from "../egress/websocket.ts";
import type { Workspace } from "../snapshots/workspace.ts";

type Preview = Channel<PreviewNotice>;

/** Passes one request of a browser's to a port of the task, and its answer back. */
export async function servePreview(
  workspace: Workspace,
  request: PreviewRequest,
  channel: Preview,
): Promise<undefined> {
  const left = new AbortController();
  void channel.ended.then(() => left.abort());
  const { network, services } = workspace;
  const { port } = request;
  let connection = await network.dial(port);
  if (!connection) {
    if (services.areWanted) await services.start(left.signal);
    connection = await network.dial(port);
  }
  if (!connection)
    throw new SlipwayError(
      "preview_unreachable",
      `Nothing listens on port ${port} of this task.`,
      "Start the server in a terminal, or ask the agent to. One that the environment has as a service starts by itself.",
    );
  try {
    const local = { ...request, headers: asLocal(request) };
    await (request.upload === "socket"
      ? passSocket(local, connection, channel)
      : passRequest(local, connection, channel, left.signal));
  } catch (error) {
    const message = `The server on port ${port} did not answer: ${messageOf(error).replace(/\.$/, "")}.`;
    throw new SlipwayError("preview_unreachable", message, "Read its log.");
  } finally {
    connection.destroy();
  }
}

/** Development servers refuse any host or origin but their own. */
function asLocal({ headers, port, origin }: PreviewRequest): Record<string, string> {
  const local = { ...headers, host: `localhost:${port}` };
  const named = ["origin", "referer"].flatMap((name) => {
    const value = headers[name];
    return value === origin || value?.startsWith(`${origin}/`)
      ? [[name, `http://${local.host}${value.slice(origin.length)}`]]
      : [];
  });
  return { ...local, ...Object.fromEntries(named) };
}

async function passRequest(
  { method, path, headers, upload }: PreviewRequest,
  connection: net.Socket,
  channel: Preview,
  signal: AbortSignal,
): Promise<void> {
  const framing = upload === "body" && !headers["content-length"] && { "transfer-encoding": "chunked" };
  const outbound = http.request({
    method,
    path,
    headers: { ...headers, ...framing },
    createConnection: () => connection,
  });
  channel.onBytes = readPackets(({ kind, data }) =>
    kind === "end" ? outbound.end() : new Promise((resolve) => outbound.write(data, resolve)),
  );
  if (upload === "body") channel.send({ type: "listening" });
  else outbound.end();
  const reply = await replyTo(outbound, signal);
  const pairs = Object.entries(endToEnd(reply)).flatMap(([name, value]) =>
    [value].flat().map((each): [string, string] => [name, Buffer.from(String(each), "latin1").toString()]),
  );
  channel.send({ type: "head", status: reply.statusCode ?? 502, headers: pairs });
  for await (const chunk of reply) await channel.write(packet("bytes", chunk));
}

async function passSocket({ path, headers }: PreviewRequest, connection: net.Socket, channel: Preview): Promise<void> {
  void channel.ended.then(() => connection.destroy());
  const socket = await openWebSocket(`http://${headers.host}${path}`, headers, connection);
  channel.onBytes = readPackets((arrived) => {
    if (arrived.kind === "end") return socket.close(...closingOf(arrived));
    return new Promise((resolve) => socket.send(arrived.data, { binary: arrived.kind === "bytes" }, resolve));
  });
  channel.send({
    type: "head",
    status: 101,
    headers: socket.protocol ? [["sec-websocket-protocol", socket.protocol]] : [],
  });
  socket.on("message", (data: Buffer, isBinary) => {
    socket.pause();
    void channel.write(packet(isBinary ? "bytes" : "text", data)).then(() => socket.resume());
  });
  const closing = new Promise<void>((resolve) =>
    socket.on("close", (code, reason) => resolve(channel.write(closingPacket(code, String(reason))))),
  );
  socket.resume();
  await closing;
}
