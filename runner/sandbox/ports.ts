import fs from "node:fs/promises";

const LISTENING = /^ *\d+: [0-9A-F]+:([0-9A-F]{4}) [0-9A-F:]+ 0A /gm;

/** The TCP ports that are open in the network of process `pid`, lowest first. */
export async function listeningPorts(pid: number): Promise<number[]> {
  const read = (table: string): Promise<string> => fs.readFile(`/proc/${pid}/net/${table}`, "utf8");
  // A kernel may have no IPv6.
  const tables = await Promise.all([read("tcp"), read("tcp6").catch(() => "")]);
  const ports = [...tables.join("").matchAll(LISTENING)].map(([, port = ""]) => Number.parseInt(port, 16));
  return [...new Set(ports)].sort((a, b) => a - b);
}
