import type { ModelConnection } from "../../protocol/models.ts";

/** What pays for the reader's private tasks: their own connection, or else the team's. */
export function taskConnection(connections: ModelConnection[]): ModelConnection | null {
  const usable = connections.filter(({ slot }) => slot === "codex");
  return usable.find(({ personal }) => personal) ?? usable[0] ?? null;
}
