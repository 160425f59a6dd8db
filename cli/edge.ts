import { setTimeout as sleep } from "node:timers/promises";
import type { ResponseOf, RouteName } from "../protocol/api.ts";
import { Client, type Fetch, type Input } from "../protocol/client.ts";
import { messageOf, problemOf, SlipwayError } from "../protocol/errors.ts";
import type { FoundConfig } from "./config.ts";

const ANSWER_MS = 20_000;
/** An upload has longer: the time that it takes at 50 kB a second. */
const UPLOAD_BYTES_PER_MS = 50;
const RETRY_MS = 2000;
const RETRY_PAUSE_MS = 250;

/** These wait for Git, a new sandbox or somebody's server, and some of them several times. */
const SLOW_ROUTES =
  /\/inspection\/|^(PUT|POST) \S+\/(configuration|imports|extensions|sync|authorisation|enquiries|transcriptions)$|:task\/(servers|hooks)$/;
const SLOW_ANSWER_MS = 120_000;

const MAY_BE_SETTLED = "The call may have been settled. `slipway tool calls` tells.";

/** Routes whose answer is given only once, so that a retry would repeat an effect or fail on the first one's. */
const NEVER_REPEATED: Partial<Record<RouteName, string>> = {
  "POST /account/tokens": "The token may have been made. If `slipway token list` shows it, revoke it.",
  "POST /teams/:team/service-accounts/:person/tokens":
    "The token may have been made. If `slipway service token list` shows it, revoke it.",
  "POST /teams/:team/invitations":
    "The invitation may have been made. If `slipway member invitations` shows it, withdraw it.",
  "POST /teams/:team/enrolment-tokens": "The token may have been made. `slipway runner withdraw-tokens` ends it.",
  "POST /teams/:team/automations": "It may have been added. `slipway automation list` tells.",
  "POST /teams/:team/automations/:automation/runs": "It may have started. `slipway automation history` tells.",
  "POST /account/teams": "You may have joined. `slipway team list` tells.",
  "POST /sign-in-links": "Run this again.",
  "PUT /teams/:team/configuration": "It may have been saved. `slipway config versions` tells.",
  "POST /teams/:team/configuration/imports": "Unless this was the preview, it may have been imported. Run this again.",
  "POST /teams/:team/extensions": "It may have been saved. If so, a tool's secret needs `slipway tool rotate`.",
  "POST /teams/:team/extensions/:extension/secret": "The secret may have been replaced. Run this again.",
  "POST /teams/:team/extensions/:extension/authorisation": "Run this again.",
  "POST /account/server-authorisations": "The server may have been authorised. `slipway mcp list` tells.",
  "POST /teams/:team/voice/transcriptions": "It may have been transcribed, and counted as usage. Run this again.",
  "POST /teams/:team/inspection/tool-calls": "The tool may have been called.",
  "PUT /teams/:team/tasks/:task/tool-calls/:call/outcome": MAY_BE_SETTLED,
  "POST /teams/:team/tasks/:task/tool-calls/:call/enquiries": MAY_BE_SETTLED,
};

/** Without a source, a rejected token gets the advice for a login. */
export type Access = { url: string; token?: string; source?: FoundConfig["source"] | "program" };

function cureForToken({ url, source }: Access): string {
  if (source === "install") return "Start it again, which leaves a working token in its cli.json.";
  if (source === "variables") return "SLIPWAY_TOKEN has expired, was revoked or is another Slipway's. Make a new one.";
  if (source === "program") return "It has expired, was revoked or is another Slipway's. Make a new one.";
  const login = `It has expired or was revoked. Log in again: slipway login ${url}`;
  return source === "file" ? `${login}\nOr set SLIPWAY_CONFIG to the cli.json of an install's last start.` : login;
}

/** The API as the commands use it: with a deadline on every answer, and brief retries that repeat no effect. */
export class Edge {
  readonly url: string;
  protected readonly client: Client;
  readonly #access: Access;

  constructor(access: Access, fetch?: Fetch) {
    this.url = access.url;
    this.client = new Client({ ...access, fetch });
    this.#access = access;
  }

  async call<Name extends RouteName>(name: Name, input: Input<Name>): Promise<ResponseOf<Name>> {
    const idempotencyKey = input.idempotencyKey ?? (name.startsWith("GET") ? undefined : crypto.randomUUID());
    const deadline = performance.now() + RETRY_MS;
    for (;;) {
      try {
        return await this.attempt(name, { ...input, idempotencyKey });
      } catch (error) {
        const { code, message, hint } = problemOf(error);
        if (code !== "edge_unreachable" || performance.now() > deadline) throw error;
        if (NEVER_REPEATED[name]) throw new SlipwayError(code, message, `${hint}\n${NEVER_REPEATED[name]}`);
      }
      await sleep(RETRY_PAUSE_MS);
    }
  }

  /** One request, with no retry. */
  async attempt<Name extends RouteName>(name: Name, input: Input<Name>): Promise<ResponseOf<Name>> {
    // Cleared once the answer begins, so that a large download is not cut.
    const timeout = new AbortController();
    const wait = SLOW_ROUTES.test(name) ? SLOW_ANSWER_MS : ANSWER_MS;
    const patience = wait + (input.bytes?.length ?? 0) / UPLOAD_BYTES_PER_MS;
    const timer = setTimeout(() => timeout.abort(new Error(`nothing for ${Math.round(patience / 1000)} s`)), patience);
    try {
      const signal = input.signal ? AbortSignal.any([input.signal, timeout.signal]) : timeout.signal;
      return await this.client.call(name, { ...input, signal });
    } catch (error) {
      // A caller's own abort is no failure of the edge, and is not tried again.
      input.signal?.throwIfAborted();
      throw this.#explained(error);
    } finally {
      clearTimeout(timer);
    }
  }

  #explained(error: unknown): SlipwayError {
    if (!(error instanceof SlipwayError)) {
      const message = `Slipway at ${this.url} did not answer in full (${messageOf(error)}).`;
      return new SlipwayError("edge_unreachable", message, "Check that it is running; `slipway doctor` tells.");
    }
    if (error.code !== "unauthenticated") return error;
    const message = `Slipway at ${this.url} does not accept this token.`;
    return new SlipwayError("unauthenticated", message, cureForToken(this.#access));
  }
}
