import type { Agent } from "../codex/agent.ts";
import type { Link } from "../link/link.ts";
import type { TurnEntries } from "../tasks/turn-entries.ts";

export class AppCapture {
  constructor(_context: { agent: Agent; link: Link; entries: TurnEntries }) {}

  async end(): Promise<void> {}
}
