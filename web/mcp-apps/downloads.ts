import type { EmbeddedResource, ReadResourceResult, ResourceLink } from "@modelcontextprotocol/client";
import { limits } from "../../protocol/limits.ts";
import { byteSize } from "../ui/quantities.ts";

const FILES = 10;

/** Its type is none that a browser shows, since its address has Slipway's origin. */
function fileOf(resource: EmbeddedResource["resource"]): File {
  const last = resource.uri.split(/[?#]/)[0]?.split("/").at(-1) ?? "";
  // Among what goes are the marks that would make one ending look like another.
  const name = last.replace(/%20/g, " ").replace(/[^\p{L}\p{N} ._()-]/gu, "_");
  const bytes = "text" in resource ? resource.text : Uint8Array.from(atob(resource.blob), (byte) => byte.charCodeAt(0));
  return new File([bytes], name.slice(-100) || "download", { type: "application/octet-stream" });
}

/** What an app offers. A link is one of its server's resources, never an address to fetch. */
export async function filesOf(
  offers: (EmbeddedResource | ResourceLink)[],
  read: (uri: string) => Promise<ReadResourceResult>,
): Promise<File[]> {
  const requireFew = ({ length }: unknown[]): void => {
    if (length === 0 || length > FILES) throw new Error(`A download has 1 to ${FILES} files.`);
  };
  requireFew(offers);
  const resources = await Promise.all(
    offers.map(async (offer) => (offer.type === "resource" ? [offer.resource] : (await read(offer.uri)).contents)),
  );
  requireFew(resources.flat());
  const files = resources.flat().map(fileOf);
  if (files.reduce((sum, { size }) => sum + size, 0) > limits.appDownloadBytes)
    throw new Error(`A download can have ${limits.appDownloadBytes} bytes at most.`);
  return files;
}

export const describeFiles = (files: File[]): string =>
  files.map(({ name, size }) => `${name} (${byteSize(size)})`).join(", ");
