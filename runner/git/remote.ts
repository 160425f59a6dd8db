import { spawn } from "node:child_process";
import { once } from "node:events";
import net from "node:net";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { SlipwayError } from "../../protocol/errors.ts";
import { Gate } from "../egress/gate.ts";
import type { Network } from "../egress/network.ts";
import type { Access } from "../egress/policy.ts";
import { SandboxProxy } from "../egress/proxy.ts";
import { Supply } from "../values/supply.ts";

export type GitCall = {
  args: string[];
  variables?: Record<string, string>;
  signal?: AbortSignal;
  onProgress?(text: string): void;
  input?: Readable;
};

/** Runs Git with none of the operator's settings or credentials. Only ever on the runner's own repositories and on remotes. */
export function git(configFile: string, call: GitCall): Promise<string> {
  return gitInto(configFile, call, text);
}

export async function gitInto<Output>(
  configFile: string,
  { args, variables, signal, onProgress, input }: GitCall,
  read: (stdout: Readable) => Promise<Output>,
): Promise<Output> {
  signal?.throwIfAborted();
  const env = {
    PATH: process.env.PATH,
    LC_ALL: "C",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CONFIG_GLOBAL: configFile,
    GIT_TERMINAL_PROMPT: "0",
    ...variables,
  };
  const child = spawn("git", args, { env, cwd: "/", signal });
  // If Git stops reading, its own complaint says why.
  const fed = pipeline(input ?? [], child.stdin).catch((error) => {
    if (error instanceof SlipwayError) throw error;
  });
  let complaint = "";
  child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
    complaint = (complaint + chunk).slice(-2000);
    onProgress?.(chunk);
  });
  const [[status], output] = await Promise.all([once(child, "close"), read(child.stdout), fed]).catch((error) => {
    throw signal?.reason ?? error;
  });
  if (status !== 0) throw new Error(complaint.match(/^(?:fatal|error): (.*)/m)?.[1] ?? complaint.trim());
  return output;
}

/** Lends Git a proxy for one call, so that a repository's address, and any redirect, falls under the address rule. */
export async function throughProxy(
  network: Network,
  call: (variables: Record<string, string>) => Promise<string>,
): Promise<string> {
  let refusal: string | undefined;
  const supply = new Supply();
  supply.onBlocked = (_blocked, message) => {
    refusal = message;
  };
  const judge = () => ({ reach: "opened", isDownloadOnly: false, isRead: false, secrets: [] }) satisfies Access;
  const proxy = new SandboxProxy(new Gate(network, { supply: () => supply, judge })).door;
  const server = net.createServer({ allowHalfOpen: true, noDelay: true }, (socket) => proxy.accept(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = server.address();
  const url = `http://127.0.0.1:${typeof address === "object" ? address?.port : address}`;
  try {
    return await call({ GIT_ALLOW_PROTOCOL: "http:https", http_proxy: url, https_proxy: url });
  } catch (error) {
    throw refusal
      ? new SlipwayError("address_refused", refusal, "Use a public address, or ask the operator to allow this one.")
      : error;
  } finally {
    server.close();
    proxy.close();
  }
}

/** By a repository's address, by origin and owner, or by origin. */
export type Tokens = Record<string, string>;

/** Forges that take a bare token accept any user name with it. */
export function credentialsFor(url: string, tokens: Tokens): { user: string; password: string } | undefined {
  const { origin = "", pathname = "" } = URL.parse(url) ?? {};
  const token = tokens[url] ?? tokens[`${origin}/${pathname.split("/")[1]?.toLowerCase()}`] ?? tokens[origin];
  if (token === undefined) return undefined;
  const [, user = "x-access-token", password = token] = token.match(/^([^:]+):(.+)$/) ?? [];
  return { user, password };
}

/** Has Git answer this one origin with its token, so that no redirect can take that elsewhere. */
export function signInVariables(url: string, tokens: Tokens): Record<string, string> {
  const credentials = credentialsFor(url, tokens);
  if (!credentials) return {};
  return {
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `credential.${new URL(url).origin}.helper`,
    GIT_CONFIG_VALUE_0: `!answer() { printf 'username=%s\\npassword=%s\\n' "$FORGE_USER" "$FORGE_TOKEN"; }; answer`,
    FORGE_USER: credentials.user,
    FORGE_TOKEN: credentials.password,
  };
}

export function unreachable(url: string, cause: string, tokens: Tokens = {}): SlipwayError {
  const credentials = credentialsFor(url, tokens);
  if (credentials && /Authentication failed|error: 40[13]|not found/.test(cause)) {
    const message = `The repository ${url} does not exist, or its host did not accept the repository token.`;
    return new SlipwayError("repository_unreachable", message, "Check the URL, and save a token that may read it.");
  }
  if (/could not read (Username|Password)|Authentication failed/.test(cause)) {
    const message = `The repository ${url} asks for a sign-in, so it is private or does not exist.`;
    const hint = `Check the URL. For a private one, save a repository token for ${URL.parse(url)?.host}.`;
    return new SlipwayError("repository_unreachable", message, hint);
  }
  const said = credentials ? cause.replaceAll(credentials.password, "[token]") : cause;
  const message = `The repository ${url} could not be read: ${said.replace(/^unable to access '.*?': /, "").replace(/\.$/, "")}.`;
  return new SlipwayError("repository_unreachable", message, "Check the URL, and that the runner can reach it.");
}
