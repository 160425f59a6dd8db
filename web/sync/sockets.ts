import type { Socket } from "../../protocol/socket.ts";

type Watched = Pick<Socket, "probe" | "close">;

const sockets = new Set<Watched>();

/** Includes a socket in the probes. The returned function closes it. */
export function watchSocket(socket: Watched): () => void {
  sockets.add(socket);
  return () => {
    sockets.delete(socket);
    socket.close();
  };
}

/** A phone that slept, or changed networks, holds sockets that look open and are dead. */
export function probeOnReturn(): void {
  function probe(): void {
    if (document.hidden) return;
    for (const socket of sockets) socket.probe();
  }
  document.addEventListener("visibilitychange", probe);
  for (const event of ["online", "offline", "pageshow"]) addEventListener(event, probe);
}
