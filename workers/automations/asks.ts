import type { Run } from "../../protocol/automations.ts";
import type { Verdict } from "../../protocol/checks.ts";
import type { Pull } from "../../protocol/delivery.ts";
import type { Pin } from "../../protocol/fleet.ts";
import type { Finding } from "../../protocol/review.ts";
import type { Person } from "../../protocol/values.ts";
import type { Bindings } from "../bindings.ts";
import type { ForgeHint } from "../forge-events/hints.ts";
import type { LinearEvent } from "../linear/events.ts";
import type { Outsider } from "../linked-accounts/store.ts";
import type { AutomationRow } from "./tables.ts";

// What passes between an automation and the places where people ask it for work.

/** What a signed webhook has said. */
export type Signal = { kind: "forge"; hint: ForgeHint } | { kind: "linear"; event: LinearEvent };

/** Where answers go. */
export type ForgeThread = { kind: "forge"; repository: string; number: number };
export type LinearThread = { kind: "linear"; session: string; issue: string; isDelegated: boolean };
export type Thread = ForgeThread | LinearThread;

/** What a run is to do. */
export type Plan = {
  /** Runs with the same subject wait for one another, and go on in one task. */
  subject: string;
  title: string;
  /** A member's words, or Slipway's own. */
  request: string;
  /** Anybody's words. */
  context: string;
  mayPush: boolean;
  /** For work on a pull request. */
  head?: { branch: string; pin: Pin; base: string; isFromFork: boolean } | undefined;
  /** The task whose pull request it is about. */
  task?: string | undefined;
  /** It is of no use once the task has pushed another than this. */
  onlyAt?: string | undefined;
};

/** `isSpoken`: somebody has addressed Slipway, and waits for an answer. */
export type Ask = Plan & { thread: Thread; asker: Person; isSpoken: boolean };

/** `key` is the same in every delivery of it. */
export type Heard = { key: string; thread: Thread } & (
  | {
      type: "ask";
      cause: "review" | "request" | "followUp";
      /** Null where the automation's own rule asks. */
      from: Outsider | null;
      isSpoken: boolean;
      source: NonNullable<Run["source"]>;
      /** Called only for somebody who has the right. What it throws is a refusal, unless that may pass. */
      plan(): Promise<Plan>;
    }
  | { type: "link"; from: Outsider; code: string }
  | { type: "stop"; subject: string }
);

/** `answer`, `text` and the findings are the model's words. */
export type Reply =
  | { type: "received"; waitsUntil: number | null }
  | { type: "started"; link: string; isReview: boolean }
  | { type: "progress"; text: string | undefined }
  | { type: "notice"; message: string; isError: boolean }
  | {
      type: "ended";
      link: string | null;
      answer: string;
      problem: Run["problem"];
      /** Null unless it has changed files. */
      changes: { verdict: Verdict; pull: Pull | null; branch: string | null } | null;
    }
  | { type: "reviewed"; link: string; commit: string; summary: string; findings: Finding[]; isUntrusted: boolean };

/** `id` is a UUID, by which a second try finds what the first has sent. */
export type Letter<To extends Thread = Thread> = { id: string; thread: To; reply: Reply };

export type Desk = { env: Bindings; automation: AutomationRow };
