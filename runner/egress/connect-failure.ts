import { messageOf } from "../../protocol/errors.ts";

export type ConnectCause = "dns" | "refused" | "timeout" | "tls" | "proxy" | "other";

/** A connection that could not be made or kept. The message is a clause, to follow "Cannot reach HOST:". */
export class ConnectFailure extends Error {
  readonly kind: ConnectCause;

  constructor(kind: ConnectCause, clause: string) {
    super(clause);
    this.kind = kind;
  }

  static from(error: unknown): ConnectFailure {
    if (error instanceof ConnectFailure) return error;
    // A name with several addresses fails with one error for each.
    if (error instanceof AggregateError) return ConnectFailure.from(error.errors.at(-1));
    const code = codeOf(error);
    const known = KNOWN_CODES[code];
    if (known) return new ConnectFailure(...known);
    return new ConnectFailure("other", code.startsWith("HPE_") ? "its answer is not HTTP" : messageOf(error));
  }

  static fromHandshake(error: unknown): ConnectFailure {
    const code = codeOf(error);
    if (code in KNOWN_CODES) return ConnectFailure.from(error);
    const detail = code.startsWith("ERR_SSL_") ? code : messageOf(error).split(";")[0];
    return new ConnectFailure("tls", `the TLS handshake failed (${detail})`);
  }
}

const KNOWN_CODES: Record<string, [ConnectCause, string]> = {
  ENOTFOUND: ["dns", "DNS does not know the name"],
  EAI_AGAIN: ["dns", "the DNS lookup failed"],
  ECONNREFUSED: ["refused", "the connection was refused"],
  ETIMEDOUT: ["timeout", "the connection timed out"],
  ECONNRESET: ["other", "the connection was cut"],
  EPIPE: ["other", "the connection was cut"],
  EHOSTUNREACH: ["other", "there is no route to it"],
  ENETUNREACH: ["other", "there is no route to it"],
};

export function codeOf(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}
