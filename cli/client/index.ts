/// <reference lib="esnext.disposable" preserve="true" />
// What the packages export as `client`. It runs on a program's own Node, from version 20.
import { SlipwayError } from "../../protocol/errors.ts";
import { Edge } from "../edge.ts";
import { Connection } from "./connection.ts";
import { socketFor } from "./socket.ts";

export type { ResponseOf, RouteName } from "../../protocol/api.ts";
export type { Input } from "../../protocol/client.ts";
export { type ErrorCode, type Problem, SlipwayError } from "../../protocol/errors.ts";
export type { Entry } from "../../protocol/journal.ts";
export type { Task, Turn } from "../../protocol/tasks.ts";
export type { Transcript } from "../../protocol/transcript.ts";
export type { Connection, EndedTurn } from "./connection.ts";

export type ConnectOptions = {
  /** The deployment's origin. */
  url: string;
  token: string;
  /** A team's id. The default is the only one that the token opens. */
  team?: string;
  /** Hears that a socket is lost, while the client tries to get it back. */
  onOutage?(): void;
};

async function onlyTeam(edge: Edge): Promise<string> {
  const { teams } = await edge.call("GET /account", {});
  if (teams[0] && teams.length === 1) return teams[0].id;
  throw new SlipwayError("invalid_request", `The token opens ${teams.length} teams.`, "Give the id of one as `team`.");
}

export async function connect({ url, token, team, onOutage }: ConnectOptions): Promise<Connection> {
  if (!URL.canParse(url) || !/^https?:/i.test(url)) {
    const hint = "Give one such as https://slipway.example.com.";
    throw new SlipwayError("invalid_request", "The URL is not an http or https address.", hint);
  }
  // `fetch` would quote such a token in its complaint.
  if (!/^[\x21-\x7e]+$/.test(token)) {
    throw new SlipwayError(
      "invalid_request",
      "The token is empty, or has a character that none has.",
      "Give it again.",
    );
  }
  const access = { url: new URL(url).origin, token, source: "program" } as const;
  return new Connection({ ...access, team: team ?? (await onlyTeam(new Edge(access))) }, { socketFor, onOutage });
}
