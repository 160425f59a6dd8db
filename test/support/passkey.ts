import { createHash, generateKeyPairSync, randomBytes, sign } from "node:crypto";
import { isoCBOR } from "@simplewebauthn/server/helpers";
import type { NewPasskey, PasskeyProof } from "../../protocol/sign-in.ts";

const [PRESENT, VERIFIED, ATTESTED] = [0x01, 0x04, 0x40];

const sha256 = (data: string | Buffer): Buffer => createHash("sha256").update(data).digest();

/** An authenticator with one key, for tests that have no browser. */
export class Passkey {
  readonly #id = randomBytes(16);
  readonly #keys = generateKeyPairSync("ec", { namedCurve: "P-256" });

  create(origin: string, challenge: string): NewPasskey {
    const { x = "", y = "" } = this.#keys.publicKey.export({ format: "jwk" });
    const point = [x, y].map((part) => Buffer.from(part, "base64url"));
    // COSE's numbers for an ES256 key on P-256.
    const key = isoCBOR.encode(
      new Map([
        [1, 2],
        [3, -7],
        [-1, 1],
        [-2, point[0]],
        [-3, point[1]],
      ]),
    );
    const authData = Buffer.concat([
      this.#data(origin, ATTESTED),
      Buffer.alloc(16),
      Buffer.of(0, this.#id.length),
      this.#id,
      key,
    ]);
    const attestation = isoCBOR.encode(
      new Map([
        ["fmt", "none"],
        ["attStmt", new Map()],
        ["authData", authData],
      ]),
    );
    const clientDataJSON = clientData("webauthn.create", origin, challenge).toString("base64url");
    return this.#answer({ clientDataJSON, attestationObject: Buffer.from(attestation).toString("base64url") });
  }

  prove(origin: string, challenge: string): PasskeyProof {
    const [data, client] = [this.#data(origin, 0), clientData("webauthn.get", origin, challenge)];
    return this.#answer({
      clientDataJSON: client.toString("base64url"),
      authenticatorData: data.toString("base64url"),
      signature: sign("sha256", Buffer.concat([data, sha256(client)]), this.#keys.privateKey).toString("base64url"),
    });
  }

  #data(origin: string, flags: number): Buffer {
    return Buffer.concat([sha256(new URL(origin).hostname), Buffer.of(PRESENT | VERIFIED | flags), Buffer.alloc(4)]);
  }

  #answer<Response>(response: Response) {
    const id = this.#id.toString("base64url");
    return { id, rawId: id, type: "public-key" as const, clientExtensionResults: {}, response };
  }
}

function clientData(type: string, origin: string, challenge: string): Buffer {
  return Buffer.from(JSON.stringify({ type, challenge, origin }));
}
