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

/** Calls `listener` whenever the page comes back in front of a person, or its network changes there. */
export function onReturn(listener: () => void): void {
  const ifVisible = (): unknown => document.hidden || listener();
  for (const event of ["visibilitychange", "resume"]) document.addEventListener(event, ifVisible);
  for (const event of ["focus", "online", "offline"]) addEventListener(event, ifVisible);
  addEventListener("pageshow", ({ persisted }) => persisted && ifVisible());
}

/** A phone that slept, or changed networks, holds sockets that look open and are dead. */
export function probeOnReturn(): void {
  onReturn(() => {
    for (const socket of sockets) socket.probe();
  });
}
