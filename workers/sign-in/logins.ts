import { SlipwayError } from "../../protocol/errors.ts";
import { randomHex } from "../../protocol/ids.ts";
import { limits } from "../../protocol/limits.ts";
import { recordInTeamsOf } from "../audit/log.ts";
import { issue } from "../auth/credentials.ts";
import { clientAddress, publicOrigin } from "../auth/origins.ts";
import { standingOf } from "../auth/standing.ts";
import { Tickets } from "../auth/tickets.ts";
import type { Bindings } from "../bindings.ts";
import type { Handlers } from "../http/handlers.ts";
import { digest } from "../ids.ts";

/** Sixteen consonants, so that a code spells no word, and each random byte picks one fairly. */
const LETTERS = "BCDFGHJKLMNPRSTX";
const CODE_LETTERS = 10;
const INTERVAL_MS = 1000;

/** `approvedBy` is the hash of the credential that approved it, or null once it is refused. */
type Login = {
  secretHash: string;
  name: string;
  address: string | null;
  createdAt: number;
  approvedBy?: string | null;
};

const logins = new Tickets<Login>("login");

/** However it was typed. */
const lettersOf = (code: string): string =>
  code
    .normalize("NFKC")
    .toUpperCase()
    .replace(/[^A-Z]/g, "");

function unknownCode(): SlipwayError {
  return new SlipwayError(
    "not_found",
    "No device is waiting under this code.",
    "Check it, or run `slipway login` again.",
  );
}

async function findWaiting(env: Bindings, code: string): Promise<Login> {
  const login = await logins.read(env, lettersOf(code));
  if (!login || login.approvedBy !== undefined) throw unknownCode();
  return login;
}

export const loginHandlers = {
  async "POST /logins"({ env, http, body: { name } }) {
    const bytes = crypto.getRandomValues(new Uint8Array(CODE_LETTERS));
    const letters = Array.from(bytes, (byte) => LETTERS[byte % LETTERS.length]).join("");
    const secret = `${letters}.${randomHex(48)}`;
    const login = { secretHash: await digest(secret), name, address: clientAddress(http), createdAt: Date.now() };
    return {
      secret,
      code: `${letters.slice(0, 5)}-${letters.slice(5)}`,
      url: `${publicOrigin(http)}/login`,
      intervalMs: INTERVAL_MS,
      expiresAt: await logins.issue(env, letters, login),
    };
  },

  async "GET /account/logins/:code"({ env, params }) {
    const { name, address, createdAt } = await findWaiting(env, params.code);
    return { name, address, createdAt };
  },

  async "PUT /account/logins/:code"({ env, params, caller, body }) {
    const login = await findWaiting(env, params.code);
    const approvedBy = body.approved ? caller.credential.hash : null;
    if (!(await logins.replace(env, lettersOf(params.code), login, { ...login, approvedBy }))) throw unknownCode();
    return {};
  },

  async "POST /logins/token"({ env, body: { secret } }) {
    const letters = secret.slice(0, CODE_LETTERS);
    const login = await logins.read(env, letters);
    if (login?.secretHash !== (await digest(secret)))
      throw new SlipwayError("link_invalid", "This login has expired.", "Run `slipway login` again.");
    if (login.approvedBy === undefined) return { token: null };
    const approver =
      (await logins.take(env, letters)) && login.approvedBy && (await standingOf(env, login.approvedBy, {}));
    if (!approver)
      throw new SlipwayError("sign_in_failed", "The login was refused.", "Run `slipway login` to try again.");
    const { person } = approver;
    const issued = await issue(env, { kind: "login", user: person.id, name: login.name }, limits.loginMs);
    await recordInTeamsOf(env, { person, address: login.address }, "signedIn", `${login.name}, by device code`);
    return { token: issued.secret };
  },
} satisfies Partial<Handlers>;
