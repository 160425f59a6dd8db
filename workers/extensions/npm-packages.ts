import { createTarDecoder } from "modern-tar";
import maxSatisfying from "semver/ranges/max-satisfying.js";
import { z } from "zod";
import { entryFilter, type Files, filesOf } from "../../protocol/archives.ts";
import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import { parse } from "../http/input.ts";

// A plugin that is published as an npm package. Like Codex, Slipway takes its files, runs no script and installs no dependency.

const Https = z.url({ protocol: /^https$/, error: "must be an https URL" });

export const NpmSource = z.object({
  package: z.string().regex(/^(@\w[\w.-]*\/)?\w[\w.-]*$/, "is not a package's name"),
  /** A version, a range or a tag. */
  version: z.string().trim().max(200).default("latest"),
  registry: Https.default("https://registry.npmjs.org"),
});
export type NpmSource = z.infer<typeof NpmSource>;

const Releases = z.object({
  "dist-tags": z.record(z.string(), z.string()).default({}),
  versions: z.record(z.string(), z.unknown()),
});
const Release = z.object({ dist: z.object({ tarball: Https }) });

/** A tar archive is larger than its files, by a header and padding for each. */
const MOST_BYTES = limits.unpackedBytes + limits.archiveFiles * 2048;

function bounded(): TransformStream<Uint8Array, Uint8Array> {
  let left = MOST_BYTES;
  return new TransformStream({
    transform(chunk, controller) {
      left -= chunk.length;
      if (left < 0) throw new Error("it is too large");
      controller.enqueue(chunk);
    },
  });
}

async function download(url: string, accept: string): Promise<ReadableStream> {
  const { ok, status, body } = await fetch(url, {
    headers: { accept },
    signal: AbortSignal.timeout(limits.remoteAnswerMs),
  });
  if (ok && body) return body;
  await body?.cancel();
  throw new Error(`${new URL(url).host} answered ${status}`);
}

/** Chooses as npm does: a tag, else the latest release if the range admits it, else the highest that it admits. */
async function findTarball({ package: name, version: wanted, registry }: NpmSource): Promise<string> {
  const url = `${registry.replace(/\/+$/, "")}/${name.replace("/", "%2f")}`;
  const answer = await download(url, "application/vnd.npm.install-v1+json, application/json;q=0.8");
  const listing = parse(Releases, await new Response(answer.pipeThrough(bounded())).json(), "Its listing");
  const tags = new Map(Object.entries(listing["dist-tags"]));
  const version =
    tags.get(wanted) ??
    maxSatisfying([tags.get("latest") ?? ""], wanted) ??
    maxSatisfying(Object.keys(listing.versions), wanted);
  if (!version) throw new Error(`no release matches ${wanted}`);
  return parse(Release, listing.versions[version], `Its release ${version}`).dist.tarball;
}

/** Everything is in one top folder, mostly `package`. Links are left out, as npm leaves them. */
async function unpackTarball(tarball: ReadableStream): Promise<Files> {
  const isWanted = entryFilter();
  const entries: [string, Uint8Array][] = [];
  const tar = tarball.pipeThrough(new DecompressionStream("gzip")).pipeThrough(bounded());
  for await (const { header, body } of tar.pipeThrough(createTarDecoder())) {
    const name = header.name.replace(/^(\.\/)?[^/]*\//, "");
    if (header.type === "file" && isWanted(name, header.size)) entries.push([name, await new Response(body).bytes()]);
    else await body.cancel();
  }
  return filesOf(entries);
}

export async function fetchPackage(source: NpmSource): Promise<Files> {
  try {
    return await unpackTarball(await download(await findTarball(source), "*/*"));
  } catch (error) {
    throw new SlipwayError(
      "invalid_request",
      `The npm package ${source.package} cannot be installed: ${messageOf(error).slice(0, 500).replace(/\.$/, "")}.`,
      "It has to be public. Try again, or tell whoever keeps the marketplace; nothing was changed.",
    );
  }
}
