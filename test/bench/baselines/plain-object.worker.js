import { DurableObject } from "cloudflare:workers";

/** The plain way to fan out: for each event, one write and one send to each viewer. It speaks the journal's protocol. */
export class PlainObject extends DurableObject {
  constructor(ctx, env) {
    super(ctx, env);
    ctx.storage.sql.exec("create table if not exists events (position integer primary key, event text not null)");
    ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair("ping", "pong"));
  }

  fetch(request) {
    const role = new URL(request.url).searchParams.get("role");
    const { 0: client, 1: server } = new WebSocketPair();
    this.ctx.acceptWebSocket(server, [role]);
    if (role === "viewer") server.send('{"type":"snapshot","head":null,"entries":[],"at":0}');
    return new Response(null, { status: 101, webSocket: client });
  }

  webSocketMessage(socket, event) {
    if (this.ctx.getTags(socket).includes("viewer")) return;
    this.ctx.storage.sql.exec("insert into events (event) values (?)", event);
    const frame = `{"type":"events","events":[${event}],"at":0}`;
    for (const viewer of this.ctx.getWebSockets("viewer")) viewer.send(frame);
  }
}

export default {
  fetch: (request, env) => env.OBJECTS.getByName(new URL(request.url).pathname).fetch(request),
};
