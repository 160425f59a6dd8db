import type { PublicKeyCredentialCreationOptionsJSON } from "@simplewebauthn/browser";
import { startAuthentication, startRegistration, WebAuthnError } from "@simplewebauthn/browser";
import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import type { NewPasskey, PasskeyProof } from "../../protocol/sign-in.ts";
import { t } from "../language/text.ts";

type Offer = { options: { challenge: string } };

/** Why passkeys cannot work on this page. */
export function passkeyObstacle(): string | undefined {
  if (/^[\d.]+$|^\[/.test(location.hostname)) return t("Passkeys need a host name, and this is an IP address.");
  if (!isSecureContext) return t("Passkeys need an https address.");
  return "PublicKeyCredential" in window ? undefined : t("This browser has no passkeys.");
}

/** Whether this same Slipway has an address at which they can. */
export const hasLocalhost: boolean = location.hostname === "127.0.0.1" || location.hostname === "[::1]";

export function atLocalhost(path: string): string {
  const url = new URL(path, location.href);
  url.hostname = "localhost";
  return url.href;
}

function explain(error: unknown): never {
  if (error instanceof WebAuthnError && error.code === "ERROR_AUTHENTICATOR_PREVIOUSLY_REGISTERED") {
    const message = t("This device already has a passkey for your account.");
    throw new SlipwayError("identity_taken", message, t("Use it, or add one on another device."));
  }
  // A browser does not tell a page whether the person declined or has no passkey.
  if (error instanceof Error && error.name === "NotAllowedError") {
    const hint = t("It was cancelled or took too long, or this device has none for this address.");
    throw new SlipwayError("sign_in_failed", t("No passkey was used."), hint);
  }
  const message = t("The passkey did not work ({cause}).", { cause: messageOf(error) });
  throw new SlipwayError("sign_in_failed", message, t("Try again, or choose another way to sign in."));
}

function isForCreation(options: Offer["options"]): options is PublicKeyCredentialCreationOptionsJSON {
  return "rp" in options && "user" in options && "pubKeyCredParams" in options;
}

export async function createPasskey({ options }: Offer): Promise<NewPasskey> {
  if (!isForCreation(options)) throw new Error("Slipway did not say what passkey to make.");
  return { ...(await startRegistration({ optionsJSON: options }).catch(explain)), clientExtensionResults: {} };
}

export async function provePasskey({ options }: Offer): Promise<PasskeyProof> {
  return { ...(await startAuthentication({ optionsJSON: options }).catch(explain)), clientExtensionResults: {} };
}
