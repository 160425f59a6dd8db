import { isInWorkspace, resolvePath, shortPath } from "../../protocol/paths.ts";

/** Where paths start. Both are absolute. */
export type Base = { repository: string; directory: string };

export type FileTarget = { kind: "file"; file: string; line: number | undefined };

export type Target =
  FileTarget | { kind: "outside"; url: string } | { kind: "heading"; slug: string } | { kind: "nowhere" };

const NOWHERE: Target = { kind: "nowhere" };

/** `:12`, `:12:3`, `:12-20`, `#L12`, `#L12C3` or `#L12-L20`. */
const LINE = /(?::(\d+)(?:[:-]\d+){0,2}|#L(\d+)(?:C\d+)?(?:-L?\d+(?:C\d+)?)?)$/;

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    // A name may hold a plain percent sign.
    return text;
  }
}

function fileTarget(address: string, { repository, directory }: Base): Target {
  const line = address.match(LINE);
  const written = address.replace(line ? LINE : /[?#].*/, "").replace(/^(file:\/\/(localhost)?|sandbox:)(?=\/)/i, "");
  if (written === "" || /^([a-z][a-z\d+.-]*:|~\/)/i.test(written)) return NOWHERE;
  const path = resolvePath(directory, decoded(written));
  if (!isInWorkspace(path) || path.includes("\0")) return NOWHERE;
  return { kind: "file", file: shortPath(repository, path), line: Number(line?.[1] ?? line?.[2]) || undefined };
}

/** Where a link or an image leads. No scheme but the web's and mail's leaves the app. */
export function targetOf(address: string, base: Base | undefined): Target {
  if (/^(https?:\/\/|mailto:)/i.test(address)) return { kind: "outside", url: address };
  if (address.startsWith("//")) return { kind: "outside", url: `https:${address}` };
  if (address.startsWith("#")) return { kind: "heading", slug: decoded(address.slice(1)).toLowerCase() };
  return base ? fileTarget(address, base) : NOWHERE;
}

const NAME = String.raw`[\p{L}\p{N}_@.+-]+`;
const NAMED_FILE = new RegExp(String.raw`^(?:\.{0,2}/)?(?:${NAME}/)*${NAME}\.[a-z]\w{0,9}$`, "iu");
const HOST = /^[^/]+\.(com|org|net|io|dev|test|local|internal)(\/|$)/;

/** Codex often names a file in backticks alone. It takes a directory or a line to tell that from `object.field`. */
export function fileNamedBy(code: string, base: Base | undefined): FileTarget | undefined {
  if (!base || code.length > 300) return undefined;
  const path = code.replace(LINE, "");
  if (!NAMED_FILE.test(path) || HOST.test(path) || (path === code && !path.includes("/"))) return undefined;
  const target = fileTarget(code, base);
  return target.kind === "file" ? target : undefined;
}

/** A heading's name in an address, as GitHub spells it. */
export function slugOf(heading: string): string {
  return heading
    .trim()
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");
}
