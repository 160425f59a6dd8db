import fs from "node:fs";
import type http from "node:http";
import path from "node:path";
import type { Readable } from "node:stream";
import { z } from "zod";
import { SlipwayError } from "../../protocol/errors.ts";
import { coversHost } from "../../protocol/hosts.ts";
import { isLocalRepository } from "../../protocol/repositories.ts";
import type { Destination, Reach } from "../egress/addresses.ts";
import type { Network } from "../egress/network.ts";
import { replyTo } from "../egress/reply.ts";
import { readBounded } from "../streams.ts";
import type { Asking, Mirrors } from "./mirrors.ts";
import { credentialsFor } from "./remote.ts";

export const LFS_MEDIA_TYPE = "application/vnd.git-lfs+json";
const REDIRECTS = 5;
const ANSWER_BYTES = 2 ** 20;

const Action = z.object({ href: z.url({ protocol: /^https?$/ }), header: z.record(z.string(), z.string()).nullish() });
const Batch = z.object({ objects: z.array(z.object({ actions: z.object({ download: Action }).optional() })) });

/** A forge chooses where its objects are, so a private address besides its own has to be among `allowedHosts`. */
export type LfsRoute = { network: Network; mirrors: Mirrors; allowedHosts: string[] };

type Call = { url: URL; headers: Record<string, string>; body?: string };

const missing = (url: string, oid: string, cause: string): SlipwayError =>
  new SlipwayError(
    "repository_unreachable",
    `The repository ${url} did not give the Git LFS object ${oid.slice(0, 12)} (${cause}).`,
    "Check that it was pushed, and that the repository token may read it.",
  );

/** The bytes of one object. The sandbox's own client checks them against its name. */
export async function openLfsObject(
  route: LfsRoute,
  url: string,
  object: { oid: string; size: number },
  asking: Asking,
): Promise<Readable> {
  const { oid } = object;
  if (isLocalRepository(url)) {
    route.mirrors.requireReadable(url);
    const place = ["lfs/objects", oid.slice(0, 2), oid.slice(2, 4), oid];
    const files = [".", ".git"].map((inner) => path.join(url.replace(/^file:\/\//, ""), inner, ...place));
    const file = files.find((candidate) => fs.existsSync(candidate));
    if (!file) throw missing(url, oid, "it has no such file");
    return fs.createReadStream(file);
  }

  const ask = async (call: Call): Promise<http.IncomingMessage> => {
    const reply = await follow(route, new URL(url), call, asking);
    if (reply.statusCode === 200) return reply;
    reply.destroy();
    throw missing(url, oid, `HTTP ${reply.statusCode}`);
  };
  const batch = await ask({
    url: new URL(`${url.replace(/(\.git)?\/*$/, "")}.git/info/lfs/objects/batch`),
    headers: { accept: LFS_MEDIA_TYPE, "content-type": LFS_MEDIA_TYPE },
    body: JSON.stringify({ operation: "download", transfers: ["basic"], objects: [object] }),
  });
  const download = Batch.parse(JSON.parse(String(await readBounded(batch, ANSWER_BYTES)))).objects[0]?.actions
    ?.download;
  if (!download) throw missing(url, oid, "it has no such object");
  return ask({ url: new URL(download.href), headers: download.header ?? {} });
}

/** The token goes only to the forge's own origin, and a call's headers only to the origin that they were meant for. */
async function follow(
  route: LfsRoute,
  forge: URL,
  call: Call,
  { signal, tokens }: Asking,
): Promise<http.IncomingMessage> {
  const credentials = credentialsFor(forge.href, tokens);
  const signIn = credentials && { authorization: `Basic ${btoa(`${credentials.user}:${credentials.password}`)}` };
  for (let [url, redirects] = [call.url, 0]; ; redirects++) {
    const isForge = url.origin === forge.origin;
    const reachOf = ({ host, port }: Destination): Reach =>
      isForge || coversHost(route.allowedHosts, host, port) ? "opened" : "public";
    const pool = route.network.clientPool(url.protocol === "https:", reachOf);
    const headers = {
      "user-agent": "git-lfs/3 (Slipway)",
      ...(isForge && signIn),
      ...(url.origin === call.url.origin && call.headers),
    };
    const request = route.network.request(url, { method: call.body ? "POST" : "GET", headers, signal, pool });
    const reply = await replyTo(request.end(call.body), signal);
    reply.once("close", () => pool.destroy());
    const next = reply.headers.location && URL.parse(reply.headers.location, url.href);
    if (!next || Math.floor((reply.statusCode ?? 0) / 100) !== 3 || redirects === REDIRECTS) return reply;
    reply.destroy();
    url = next;
  }
}
