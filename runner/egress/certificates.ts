import { X509Certificate } from "node:crypto";
import fs from "node:fs";
import tls from "node:tls";
import { messageOf } from "../../protocol/errors.ts";

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** Every authority that the runner trusts, once each, as PEM text. */
export function trustedCertificates(environment: NodeJS.ProcessEnv): string {
  const certificates = [
    ...tls.getCACertificates("bundled"),
    ...tls.getCACertificates("system"),
    ...["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"].flatMap((variable) =>
      readCertificates(variable, environment[variable]),
    ),
  ];
  const byContent = new Map(certificates.map((pem) => [pem.replace(/\s/g, ""), `${pem.trim()}\n`]));
  return [...byContent.values()].join("");
}

/** Takes certificates alone: sandboxes read the bundle, and a PEM file may hold a private key too. */
function readCertificates(variable: string, file: string | undefined): string[] {
  if (!file) return [];
  try {
    const blocks = fs.readFileSync(file, "utf8").match(CERTIFICATE);
    if (!blocks) throw new Error("it holds no PEM certificate");
    return blocks.map((block) => new X509Certificate(block).toString());
  } catch (error) {
    process.emitWarning(`Slipway ignores ${variable} (${file}): ${messageOf(error)}`);
    return [];
  }
}
