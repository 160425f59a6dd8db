import type { Files } from "../../protocol/archives.ts";
import { dotted, leavesOf, type Table, withValue } from "../../protocol/config-values.ts";
import type { Transport } from "../../protocol/extensions.ts";
import { ruleFor } from "../../protocol/hosts.ts";
import { HeaderSecret, type NewValue } from "../../protocol/vault.ts";

/** How a server's definition names a variable or a network secret, perhaps with a default, as in a shell. */
export const REFERENCE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

const KEY_NAME = /(^|[^a-z])(api_?key|key|token|secret|password|passwd|pat|credentials?|authorization|auth|cookie)$/i;
const SCHEME = /^(Bearer|Basic|Token) +/i;
const URL_PASSWORD = /^\w[\w+]*:\/\/[^/:@]*:[^/@]+@/;

/** Keys that say whose they are. */
const KNOWN: { pattern: RegExp; name: string; hosts: string[] }[] = [
  { pattern: /\b(gh[pousr]_\w{30,}|github_pat_\w{30,})/g, name: "GITHUB_TOKEN", hosts: ["api.github.com"] },
  { pattern: /\bglpat-[\w-]{20,}/g, name: "GITLAB_TOKEN", hosts: ["gitlab.com"] },
  { pattern: /\bxox[abeprs]-\d[\w-]{20,}/g, name: "SLACK_TOKEN", hosts: ["slack.com"] },
  { pattern: /\blin_api_\w{30,}/g, name: "LINEAR_API_KEY", hosts: ["api.linear.app"] },
  { pattern: /\bnpm_[a-zA-Z0-9]{36}\b/g, name: "NPM_TOKEN", hosts: ["registry.npmjs.org"] },
  // A model's key gets no host, because a task could then spend it past the gateway.
  { pattern: /\bsk-(?=[\w-]*\d)[\w-]{30,}/g, name: "MODEL_API_KEY", hosts: [] },
];

export type FoundKey = NewValue & { kind: "network"; foundIn: string };

const knownAs = (value: string): (typeof KNOWN)[number] | undefined =>
  KNOWN.find(({ pattern }) => value.match(pattern));

function isKey(name: string, value: string): boolean {
  if (value.match(REFERENCE) || !HeaderSecret.safeParse(value).success) return false;
  return Boolean(knownAs(value)) || URL_PASSWORD.test(value) || (KEY_NAME.test(name) && !/^[/~.]/.test(value));
}

const variableName = (...parts: string[]): string =>
  parts
    .join("_")
    .toUpperCase()
    .replace(/\W+/g, "_")
    .replace(/^(?=\d)/, "_");

/** Takes keys out of what people bring, leaves their names in their place, and collects them for the vault. */
export class FoundKeys {
  readonly secrets: FoundKey[] = [];

  takeFromTransport(server: string, transport: Transport): Transport {
    const take = (name: string, given: string, hosts?: string[]): string => {
      const [scheme = ""] = SCHEME.exec(given) ?? [];
      const value = given.slice(scheme.length);
      if (!isKey(name, value)) return given;
      return `${scheme}\${${this.#add(variableName("MCP", server, name), value, `the server ${server}`, hosts)}}`;
    };
    const takeEach = (fields: Record<string, string>, hosts?: string[]): Record<string, string> =>
      Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, take(name, value, hosts)]));
    if (transport.type === "stdio") {
      const args = transport.args.map((argument, index, all) => {
        const [, flag, value = ""] = /^--?([\w-]+)=(.*)$/.exec(argument) ?? [];
        if (flag) return argument.slice(0, argument.length - value.length) + take(flag, value);
        return argument.startsWith("-")
          ? argument
          : take(/^--?([\w-]+)$/.exec(all[index - 1] ?? "")?.[1] ?? "argument", argument);
      });
      return { ...transport, args, env: takeEach(transport.env) };
    }
    const { hostname, port } = new URL(transport.url);
    const hosts = [ruleFor({ host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || 443) })];
    const url = transport.url.replace(/(?<=[?&])([\w-]+)=([^&#]+)/g, (pair, name: string) => {
      const value = new URLSearchParams(pair).get(name) ?? "";
      return isKey(name, value) ? `${name}=${take(name, value, hosts)}` : pair;
    });
    return { ...transport, url, headers: takeEach(transport.headers, hosts) };
  }

  /** A key's entry goes. One that set a variable comes back as the secret of that name. */
  takeFromTable(config: Table): Table {
    return leavesOf(config).reduce((rest, { path, value }) => {
      const name = path.at(-1) ?? "";
      const isVariable = path[0] === "shell_environment_policy";
      const isCredential = isVariable || name === "experimental_bearer_token" || path.includes("http_headers");
      if (typeof value !== "string") return rest;
      if (!isCredential) return withValue(rest, path, this.takeFromText(value, dotted(path)));
      if (!isKey(name, value)) return rest;
      this.#add(isVariable ? variableName(name) : variableName(...path.slice(1)), value, dotted(path));
      return withValue(rest, path, undefined);
    }, config);
  }

  takeFromText(text: string, foundIn: string): string {
    return KNOWN.reduce(
      (rest, { pattern, name }) => rest.replace(pattern, (key) => `\${${this.#add(name, key, foundIn)}}`),
      text,
    );
  }

  takeFromFiles(files: Files, folder: string): Files {
    const take = (path: string, bytes: Uint8Array): Uint8Array => {
      const text = new TextDecoder().decode(bytes);
      const rest = /[\0\ufffd]/.test(text) ? text : this.takeFromText(text, `${folder}/${path}`);
      return rest === text ? bytes : new TextEncoder().encode(rest);
    };
    return new Map(files.entries().map(([path, bytes]) => [path, take(path, bytes)]));
  }

  /** Gives the secret's name. */
  #add(wanted: string, value: string, foundIn: string, hosts = knownAs(value)?.hosts ?? []): string {
    const isFree = (name: string): boolean =>
      this.secrets.every((secret) => secret.name !== name || secret.value === value);
    let name = wanted;
    for (let number = 2; !isFree(name); number++) name = `${wanted}_${number}`;
    if (!this.secrets.some((secret) => secret.name === name))
      this.secrets.push({ kind: "network", name, value, hosts, foundIn });
    return name;
  }
}
