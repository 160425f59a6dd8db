import { guest } from "./description.ts";

const PROXY = `http://127.0.0.1:${guest.proxyPort}`;
/** The sandbox itself, which clients reach without the proxy. */
export const DIRECT_HOSTS = ["127.0.0.1", "localhost", "::1", "0.0.0.0"];
const LOOPBACK = DIRECT_HOSTS.join(",");
const CA_VARIABLES = [
  "SSL_CERT_FILE",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "NODE_EXTRA_CA_CERTS",
  "REQUESTS_CA_BUNDLE",
  "PIP_CERT",
];

/** The variables of a tenant's commands, the same in setup, tasks and checks. */
export function tenantVariables(own: Record<string, string>): Record<string, string> {
  return {
    ...Object.fromEntries(CA_VARIABLES.map((name) => [name, guest.caBundle])),
    NODE_USE_ENV_PROXY: "1",
    // The host's toolchains are read-only, so global installs go to the home directory.
    NPM_CONFIG_PREFIX: `${guest.home}/.local`,
    NPM_CONFIG_UPDATE_NOTIFIER: "false",
    ...own,
    HTTP_PROXY: PROXY,
    HTTPS_PROXY: PROXY,
    NO_PROXY: LOOPBACK,
    http_proxy: PROXY,
    https_proxy: PROXY,
    no_proxy: LOOPBACK,
  };
}
