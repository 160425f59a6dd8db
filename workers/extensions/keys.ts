import type { Files } from "../../protocol/archives.ts";
import { dotted, isTable, leavesOf, type Table, withValue } from "../../protocol/config-values.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Transport } from "../../protocol/extensions.ts";
import { ruleFor } from "../../protocol/hosts.ts";
import { limits } from "../../protocol/limits.ts";
import { HeaderSecret, type NewValue } from "../../protocol/vault.ts";

/** How a server's definition names a variable or a network secret, perhaps with a default, as in a shell. */
export const REFERENCE = /\$\{([A-Za-z_]\w*)(?::-([^}]{0,1000}))?\}/g;

const KEY_NAME = /(key|token|secret|passw(or)?d|credentials?|authorization|cookie|(^|[_-])(pat|auth|pass))$/i;
const PATH = /^(~|\.\.?|\/(home|Users|etc|var|opt|run|tmp|usr|workspace))\//;
const SCHEME = /^(Bearer|Basic|Token) +/i;
const URL_PASSWORD = /^\w[\w+]*:\/\/[^/:@]*:[^/@]+@/;
/** An argument that is a flag, a variable or a header, with its value. */
const PAIR = /^(-{0,2}([\w-]+)(?:=|: *))(?!\/\/)(.+)$/;

/** Keys that can be told in any text. */
const KNOWN: { pattern: RegExp; name: string; hosts: string[] }[] = [
  { pattern: /\b(?:gh[pousr]_\w{30,}|github_pat_\w{30,})/g, name: "GITHUB_TOKEN", hosts: ["api.github.com"] },
  { pattern: /\bglpat-[\w-]{20,}/g, name: "GITLAB_TOKEN", hosts: ["gitlab.com"] },
  { pattern: /\bxox[abeprs]-\d[\w-]{20,}/g, name: "SLACK_TOKEN", hosts: ["slack.com"] },
  { pattern: /\blin_api_\w{30,}/g, name: "LINEAR_API_KEY", hosts: ["api.linear.app"] },
  { pattern: /\bnpm_[a-zA-Z0-9]{36}\b/g, name: "NPM_TOKEN", hosts: ["registry.npmjs.org"] },
  // A model's key gets no host, because a task could then spend it past the gateway.
  { pattern: /\bsk-[\w-]{30,}/g, name: "MODEL_API_KEY", hosts: [] },
  { pattern: /(?<=\bBearer )[\w.~+/=-]{16,}/g, name: "BEARER_TOKEN", hosts: [] },
];

export type FoundKey = NewValue & { kind: "network"; foundIn: string };

/** As against a word, or a row of x in an example. */
const looksRandom = (text: string): boolean =>
  /\d/.test(text) && new Set(text.slice(-20)).size > 6 && HeaderSecret.safeParse(text).success;

const knownAs = (value: string): (typeof KNOWN)[number] | undefined =>
  KNOWN.find(({ pattern }) => value.match(pattern)?.[0] === value && looksRandom(value));

function isKey(name: string, value: string): boolean {
  if (value.match(REFERENCE) || !HeaderSecret.safeParse(value).success) return false;
  return Boolean(knownAs(value)) || URL_PASSWORD.test(value) || (KEY_NAME.test(name) && !PATH.test(value));
}

const variableName = (...parts: string[]): string =>
  parts
    .join("_")
    .toUpperCase()
    .replace(/\W+/g, "_")
    .replace(/^(?=\d)/, "_")
    .slice(0, 190);

/** How the names begin of the secrets that were taken out of a server's definition. */
export const keyPrefixOf = (server: string): string => variableName("MCP", server, "");

/** Takes keys out of what people bring, leaves their names in their place, and collects them for the vault. */
export class FoundKeys {
  readonly secrets: FoundKey[] = [];
  readonly #taken: Map<string, string | undefined>;

  /** No key gets a name that is `taken` by another value. */
  constructor(taken: Iterable<[name: string, value: string | undefined]> = []) {
    this.#taken = new Map(taken);
  }

  takeFromTransport(server: string, transport: Transport): Transport {
    const foundIn = `the server ${server}`;
    const take = (name: string, given: string, hosts?: string[]): string => {
      const [scheme = ""] = SCHEME.exec(given) ?? [];
      const value = given.slice(scheme.length);
      const wanted = variableName("MCP", server, name);
      if (isKey(name, value)) return scheme + this.#add(wanted, value, foundIn, hosts);
      return this.takeFromText(given, foundIn, { name: wanted, hosts });
    };
    const takeEach = (fields: Record<string, string>, hosts?: string[]): Record<string, string> =>
      Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, take(name, value, hosts)]));
    const takeFromQuery = (url: string, hosts: string[]): string =>
      url.replace(/(?<=[?&])([\w-]+)=([^&#]+)/g, (pair, name: string) => {
        const value = new URLSearchParams(pair).get(name) ?? "";
        return isKey(name, value) ? `${name}=${take(name, value, hosts)}` : pair;
      });
    if (transport.type === "stdio") {
      const args = transport.args.map((argument, index, all) => {
        const [, start, name = "", value = ""] = PAIR.exec(argument) ?? [];
        if (start) return start + take(name, value);
        const flag = /^--?([\w-]+)$/.exec(all[index - 1] ?? "")?.[1] ?? "argument";
        return argument.startsWith("-") ? argument : takeFromQuery(take(flag, argument), []);
      });
      return { ...transport, args, env: takeEach(transport.env) };
    }
    const { hostname, port } = new URL(transport.url);
    const hosts = [ruleFor({ host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || 443) })];
    return { ...transport, url: takeFromQuery(transport.url, hosts), headers: takeEach(transport.headers, hosts) };
  }

  /** A key's entry goes. One that set a variable comes back as the secret of that name. */
  takeFromTable(config: Table): Table {
    const takeFromValue = (value: unknown, foundIn: string): unknown => {
      if (Array.isArray(value)) return value.map((each) => takeFromValue(each, foundIn));
      if (isTable(value)) return this.takeFromTable(value);
      return typeof value === "string" ? this.takeFromText(value, foundIn) : value;
    };
    return leavesOf(config).reduce((rest, { path, value }) => {
      const name = path.at(-1) ?? "";
      const isVariable = path[0] === "shell_environment_policy";
      const isCredential = isVariable || name === "experimental_bearer_token" || path.includes("http_headers");
      if (!isCredential || typeof value !== "string" || !isKey(name, value))
        return withValue(rest, path, takeFromValue(value, dotted(path)));
      this.#add(isVariable ? variableName(name) : variableName(...path.slice(1)), value, dotted(path));
      return withValue(rest, path, undefined);
    }, config);
  }

  /** `as` goes over what a key says of itself. */
  takeFromText(text: string, foundIn: string, as: { name?: string; hosts?: string[] } = {}): string {
    const take = (rest: string, { pattern, name }: (typeof KNOWN)[number]): string =>
      rest.replace(pattern, (key) => (looksRandom(key) ? this.#add(as.name ?? name, key, foundIn, as.hosts) : key));
    return KNOWN.reduce(take, text);
  }

  takeFromFiles(files: Files, folder: string): Files {
    const take = (path: string, bytes: Uint8Array): Uint8Array => {
      const text = new TextDecoder().decode(bytes);
      const rest = /[\0\ufffd]/.test(text) ? text : this.takeFromText(text, `${folder}/${path}`);
      return rest === text ? bytes : new TextEncoder().encode(rest);
    };
    return new Map(files.entries().map(([path, bytes]) => [path, take(path, bytes)]));
  }

  /** Gives what stands in its place. */
  #add(wanted: string, value: string, foundIn: string, hosts = knownAs(value)?.hosts ?? []): string {
    if (this.secrets.length > limits.values)
      throw new SlipwayError(
        "too_large",
        `It has more than ${limits.values} keys.`,
        "Leave out the files that list them.",
      );
    let name = wanted;
    for (let number = 2; this.#taken.has(name) && this.#taken.get(name) !== value; number++)
      name = `${wanted}_${number}`;
    this.#taken.set(name, value);
    if (!this.secrets.some((secret) => secret.name === name))
      this.secrets.push({ kind: "network", name, value, hosts, foundIn });
    return `\${${name}}`;
  }
}
