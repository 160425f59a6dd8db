import { createDecipheriv, createECDH, hkdfSync, randomBytes } from "node:crypto";
import type http from "node:http";
import https from "node:https";
import { buffer } from "node:stream/consumers";
import { importJWK, jwtVerify } from "jose";
import type { Alert, PushSubscription } from "../../protocol/push.ts";
import { selfSignedPem } from "../../runner/egress/loopback.fixture.ts";
import type { InstallOptions } from "./install.ts";
import { listenOnLoopback } from "./ports.ts";
import { scratchFile } from "./scratch.ts";

/** One subscription at the service, with the keys that only a browser would hold. */
export class Mailbox {
  readonly subscription: PushSubscription;
  /** Each message that the service has accepted, decrypted. */
  readonly alerts: Alert[] = [];
  /** The headers of each attempt, accepted or not. */
  readonly attempts: http.IncomingHttpHeaders[] = [];
  /** The statuses of the next answers. After them, messages are accepted. */
  readonly refusals: number[] = [];
  /** The `applicationServerKey` that it was made for. No other sender is accepted. */
  serverKey = "";
  readonly #keys = createECDH("prime256v1");
  readonly #auth = randomBytes(16);

  constructor(endpoint: string) {
    const keys = { p256dh: this.#keys.generateKeys("base64url"), auth: this.#auth.toString("base64url") };
    this.subscription = { endpoint, keys };
  }

  async receive(request: http.IncomingMessage): Promise<number> {
    const body = await buffer(request);
    this.attempts.push(request.headers);
    await this.#verify(request.headers.authorization);
    if (request.headers["content-encoding"] !== "aes128gcm" || body.length > 4096) return 400;
    const refusal = this.refusals.shift();
    if (refusal) return refusal;
    this.alerts.push(JSON.parse(this.#decrypt(body)));
    return 201;
  }

  /** RFC 8292. */
  async #verify(authorization = ""): Promise<void> {
    const [, token, key] = authorization.match(/^vapid t=(\S+), k=(\S+)$/) ?? [];
    if (key !== this.serverKey) throw new Error("The subscription is for another sender.");
    const point = Buffer.from(key, "base64url");
    const [x, y] = [point.toString("base64url", 1, 33), point.toString("base64url", 33)];
    const audience = new URL(this.subscription.endpoint).origin;
    const publicKey = await importJWK({ kty: "EC", crv: "P-256", x, y }, "ES256");
    const { payload } = await jwtVerify(token, publicKey, { audience, requiredClaims: ["exp", "sub"] });
    if (!/^(https:|mailto:)/.test(payload.sub)) throw new Error("The sender names no contact.");
  }

  /** RFC 8291. */
  #decrypt(body: Buffer): string {
    const [salt, senderKey, record] = [body.subarray(0, 16), body.subarray(21, 86), body.subarray(86)];
    const info = Buffer.concat([Buffer.from("WebPush: info\0"), this.#keys.getPublicKey(), senderKey]);
    const secret = Buffer.from(hkdfSync("sha256", this.#keys.computeSecret(senderKey), this.#auth, info, 32));
    const derive = (name: string, bytes: number): Buffer =>
      Buffer.from(hkdfSync("sha256", secret, salt, `Content-Encoding: ${name}\0`, bytes));
    const decipher = createDecipheriv("aes-128-gcm", derive("aes128gcm", 16), derive("nonce", 12));
    decipher.setAuthTag(record.subarray(-16));
    const padded = Buffer.concat([decipher.update(record.subarray(0, -16)), decipher.final()]);
    return padded.toString("utf8", 0, padded.lastIndexOf(2));
  }
}

export type PushService = {
  /** Lets an install reach the service and trust its certificate. */
  installOptions: InstallOptions;
  newMailbox(): Mailbox;
  close(): void;
};

/** Stands in for a browser maker's push service, over https on loopback. */
export async function startPushService(): Promise<PushService> {
  const pem = selfSignedPem();
  const mailboxes: Mailbox[] = [];
  const server = https.createServer({ key: pem, cert: pem }, (request, response) => {
    mailboxes[Number(request.url.slice(1))].receive(request).then(
      (status) => response.writeHead(status).end(),
      (error) => response.writeHead(401, { "content-type": "text/plain" }).end(error.message),
    );
  });
  const host = `127.0.0.1:${await listenOnLoopback(server)}`;
  return {
    installOptions: { args: ["--allow-private", host], env: { NODE_EXTRA_CA_CERTS: scratchFile("ca.pem", pem) } },
    newMailbox() {
      mailboxes.push(new Mailbox(`https://${host}/${mailboxes.length}`));
      return mailboxes.at(-1);
    },
    close: () => server.close().closeAllConnections(),
  };
}
