import type { Agent } from "node:http";
import WebSocket from "ws";

/** After a close frame, workerd may keep the connection for 10 s, and nothing would report the close until then. */
const CLOSING_MS = 250;

/** Gives a WebSocket class that sends the token. Node 20 has none of its own, and later ones load theirs slowly. */
export function socketFor(token: string, agent?: Agent): unknown {
  const options = { headers: { authorization: `Bearer ${token}` }, closeTimeout: CLOSING_MS, agent };
  return class extends WebSocket {
    constructor(url: string) {
      super(url, options);
      // One that is closed during its handshake reports that after its listeners have gone, which would be thrown.
      this.on("error", () => {});
    }
  };
}
