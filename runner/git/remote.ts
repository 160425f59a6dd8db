import { spawn } from "node:child_process";
import { once } from "node:events";
import net from "node:net";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Network } from "../egress/network.ts";
import { createProxy } from "../egress/proxy.ts";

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
  const proxy = createProxy(network, {
    hosts: "public",
    onBlocked({ message }) {
      refusal = message;
    },
  });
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

export function unreachable(url: string, cause: string): SlipwayError {
  if (/could not read (Username|Password)|Authentication failed/.test(cause)) {
    const message = `The repository ${url} asks for a sign-in, so it is private or does not exist.`;
    return new SlipwayError(
      "repository_unreachable",
      message,
      "Check the URL. For a private repository, give the path of a local clone.",
    );
  }
  const message = `The repository ${url} could not be read: ${cause.replace(/^unable to access '.*?': /, "").replace(/\.$/, "")}.`;
  return new SlipwayError("repository_unreachable", message, "Check the URL, and that the runner can reach it.");
}
