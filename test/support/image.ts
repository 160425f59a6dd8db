import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import {
  type Blob,
  blobOf,
  type Compression,
  layerOfTar,
  Registry,
  type RegistryOptions,
  THIS_PLATFORM,
} from "../../runner/images/registry.fixture.ts";
import { Program } from "./processes.ts";
import { type Files, scratchDirectory } from "./scratch.ts";

export { type Blob, faults, layerOfTar, Registry, THIS_PLATFORM } from "../../runner/images/registry.fixture.ts";

export const CACHE = path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), ".cache"), "slipway-tests");

export const DEBIAN_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/** Takes the archive to write, the release and the mirror. Like Debian's own image, it has no package lists. */
const MAKE_ROOT = `
  set -e
  if [ -e "$1" ]; then exit; fi
  root="$1.root"
  mkdir -p "$root"
  mount -t tmpfs -o mode=755 root "$root"
  debootstrap --variant=minbase --include=git,ca-certificates "$2" "$root" "$3"
  rm -rf "$root"/var/cache/apt/archives/*.deb "$root"/var/lib/apt/lists/*_* "$root"/usr/share/doc/* "$root"/usr/share/locale/*
  : >"$root/etc/resolv.conf"
  : >"$root/etc/hostname"
  tar --create --gzip --numeric-owner --exclude='./dev/*' --file "$1.next" --directory "$root" .
  umount --recursive "$root"
  rmdir "$root"
  mv "$1.next" "$1"
`;

/** This machine's release, and the mirror that its apt takes that from. */
export function aptSource(): { release: string; mirror: string } {
  const release = fs.readFileSync("/etc/os-release", "utf8").match(/^VERSION_CODENAME="?(\w+)/m)?.[1];
  const query = ["indextargets", "--no-release-info", "--format", "$(REPO_URI)", `Release: ${release}`];
  const [mirror] = execFileSync("apt-get", query, { encoding: "utf8" }).split("\n");
  if (!release || !mirror) throw new Error("The system tests need Debian, with its own release among apt's sources.");
  return { release, mirror };
}

/**
 * The path of a small Debian root with Git, as a gzipped tar. The first call on a machine takes a minute and needs
 * root, so await it at the top of a test file, where no timeout runs.
 */
export async function debianRoot(): Promise<string> {
  const { release, mirror } = aptSource();
  const recipe = createHash("sha256").update(`${MAKE_ROOT} ${mirror}`).digest("hex").slice(0, 12);
  const archive = path.join(CACHE, `${release}-${recipe}.tar.gz`);
  if (fs.existsSync(archive)) return archive;

  fs.mkdirSync(CACHE, { recursive: true });
  // In a mount namespace of its own, so that an interrupted debootstrap leaves nothing mounted.
  const command = ["unshare", "--mount", "sh", "-c", MAKE_ROOT, "sh", archive, release, mirror];
  const { status, stdout, stderr } = await new Program("flock", [CACHE, ...command], {}).outcome;
  if (status !== 0) throw new Error(`debootstrap failed:\n${stdout.slice(-2000)}${stderr}`);
  return archive;
}

export async function debianLayer(): Promise<Blob> {
  return blobOf("application/vnd.oci.image.layer.v1.tar+gzip", fs.readFileSync(await debianRoot()));
}

/** A layer of `files`, or of a directory that the test has arranged. A file named `.wh.NAME` deletes NAME. */
export function layerOf(files: Files | string, compression?: Compression): Blob {
  const directory = typeof files === "string" ? files : scratchDirectory(files);
  const args = ["--create", "--numeric-owner", "--", ...fs.readdirSync(directory)];
  return layerOfTar(execFileSync("tar", args, { cwd: directory, maxBuffer: Number.POSITIVE_INFINITY }), compression);
}

export type ImageRegistry = Registry & {
  /** The reference of the Debian root, for `--default-image` or an environment's `image`. */
  debian: string;
  /** Its one layer, to push others on top of. */
  base: Blob;
  /** The flags that let a runner reach this registry. */
  flags: string[];
};

/** A registry that has the Debian root behind an index, and by default asks for tokens and redirects, as Docker Hub does. */
export async function startRegistry(options: RegistryOptions = {}): Promise<ImageRegistry> {
  const base = await debianLayer();
  const registry = await Registry.start({ tokens: true, redirects: true, ...options });
  const platforms = ["linux/s390x", THIS_PLATFORM];
  const debian = registry.push("debian", { layers: [base], variables: [`PATH=${DEBIAN_PATH}`], platforms });
  const flags = registry.hosts.flatMap((host) => ["--allow-private", host]);
  return Object.assign(registry, { debian, base, flags });
}
