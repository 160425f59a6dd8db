import { hash } from "node:crypto";
import tls from "node:tls";
import { guest } from "./description.ts";

// What sandboxes trust, in each form that some program needs.

/** Java wants one, although a store of certificates holds nothing secret. */
const STORE_PASSWORD = "changeit";

const contentOf = (pem: string): string => pem.replace(/-----.*?-----|\s/g, "");

/** By name in `guest.trust`. */
export function trustFiles(bundle: string): Record<string, string | Buffer> {
  const certificates = bundle.match(/-----BEGIN[^-]+-----[^-]+-----END[^-]+-----\n/g) ?? [];
  const inNode = new Set(tls.getCACertificates("bundled").map(contentOf));
  return {
    "all.pem": bundle,
    // Node reads these at every start, a quarter of a millisecond each.
    "node.pem": certificates.filter((pem) => !inNode.has(contentOf(pem))).join(""),
    "java.jks": javaKeyStore(certificates),
    "apt.conf": `Acquire::https::CaInfo "${guest.trust}/all.pem";\n`,
  };
}

export const TRUST_VARIABLES = {
  ...Object.fromEntries(
    ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "REQUESTS_CA_BUNDLE", "PIP_CERT", "CARGO_HTTP_CAINFO"].map(
      (name) => [name, `${guest.trust}/all.pem`],
    ),
  ),
  NODE_EXTRA_CA_CERTS: `${guest.trust}/node.pem`,
  DENO_CERT: `${guest.trust}/node.pem`,
  APT_CONFIG: `${guest.trust}/apt.conf`,
};

export const JAVA_TRUST = {
  "javax.net.ssl.trustStore": `${guest.trust}/java.jks`,
  "javax.net.ssl.trustStorePassword": STORE_PASSWORD,
};

/** Version 2 of the JKS format, which every Java reads. */
function javaKeyStore(certificates: string[]): Buffer {
  const integer = (value: number, bytes: number): Buffer =>
    Buffer.from(value.toString(16).padStart(2 * bytes, "0"), "hex");
  const text = (value: string): Buffer[] => [integer(value.length, 2), Buffer.from(value)];
  const entries = certificates.flatMap((pem, index) => {
    const der = Buffer.from(contentOf(pem), "base64");
    const [isCertificate, createdAt] = [integer(2, 4), integer(0, 8)];
    return [isCertificate, ...text(`authority-${index}`), createdAt, ...text("X.509"), integer(der.length, 4), der];
  });
  const body = Buffer.concat([integer(0xfeedfeed, 4), integer(2, 4), integer(certificates.length, 4), ...entries]);
  const salt = [Buffer.from(STORE_PASSWORD, "utf16le").swap16(), Buffer.from("Mighty Aphrodite")];
  return Buffer.concat([body, hash("sha1", Buffer.concat([...salt, body]), "buffer")]);
}
