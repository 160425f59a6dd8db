import fs from "node:fs";
import path from "node:path";

/** What of the host's toolchains outside /usr a sandbox sees, read-only and at the same paths. */
export type Toolchains = { directories: string[]; path: string[]; variables: Record<string, string> };

type Manager = {
  /** Matches a PATH entry; the first group is the manager's root. */
  entry: RegExp;
  /** What it needs under its root. Credentials and settings beside these stay hidden. */
  parts: string[];
  /** The variable that tells it where its root is, now that the home directory is another. */
  variable?: string;
};

const MANAGERS: Manager[] = [
  {
    entry: /^(.*\/\.?pyenv)\/(bin|shims)$/,
    parts: ["bin", "libexec", "plugins", "pyenv.d", "shims", "version", "versions"],
    variable: "PYENV_ROOT",
  },
  {
    entry: /^(.*\/\.?rbenv)\/(bin|shims)$/,
    parts: ["bin", "libexec", "rbenv.d", "shims", "version", "versions"],
    variable: "RBENV_ROOT",
  },
  {
    entry: /^(.*\/\.?asdf)\/(bin|shims)$/,
    parts: ["bin", "lib", "installs", "plugins", "shims"],
    variable: "ASDF_DATA_DIR",
  },
  { entry: /^(.*\/\.volta)\/bin$/, parts: ["bin", "tools", "layout.v4"], variable: "VOLTA_HOME" },
  { entry: /^(.*\/\.sdkman\/candidates\/[^/]+\/[^/]+)\/bin$/, parts: ["."] },
  { entry: /^(.*\/\.local)\/bin$/, parts: ["bin"] },
];

/** What an installation prefix (a Node from nvm, a JDK, Go, conda) needs beside its `bin`. */
const PREFIX_PARTS = ["bin", "lib", "lib64", "libexec", "include", "share", "pkg", "src"];

const SYSTEM = /^\/(usr|bin|sbin)(\/|$)/;

/** Not toolchains: npm's additions to PATH, and places that a sandbox has its own version of. */
const UNSUITABLE = /\/node_modules\/(\.bin|npm\/|@npmcli\/)|^\/(proc|sys|dev|etc|mnt|snap|workspace|slipway)(\/|$)/;

export const isWithin = (inner: string, outer: string): boolean => `${inner}/`.startsWith(outer.replace(/\/?$/, "/"));

export function findToolchains(environment: NodeJS.ProcessEnv, home: string): Toolchains {
  const entries = (environment.PATH ?? "")
    .split(":")
    .filter((entry) => path.isAbsolute(entry) && !UNSUITABLE.test(entry) && fs.existsSync(entry))
    .map((entry) => path.resolve(entry))
    .filter((entry) => !isWithin(home, entry));
  const directories: string[] = [];
  const variables: Record<string, string> = {};
  const show = (root: string, parts: string[]): void =>
    void directories.push(...parts.map((part) => path.join(root, part)));

  for (const entry of entries.filter((candidate) => !SYSTEM.test(candidate))) {
    const manager = MANAGERS.find((candidate) => candidate.entry.test(entry));
    const root = manager?.entry.exec(entry)?.[1] ?? path.dirname(entry);
    if (manager?.variable) variables[manager.variable] = root;
    const isPrefix = path.basename(entry) === "bin" && !isWithin(home, root) && fs.existsSync(path.join(root, "lib"));
    show(root, manager?.parts ?? (isPrefix ? PREFIX_PARTS : [path.basename(entry)]));
  }

  const rustupHome = environment.RUSTUP_HOME ?? path.join(home, ".rustup");
  if (entries.some((entry) => fs.existsSync(path.join(entry, "rustup")))) {
    variables.RUSTUP_HOME = rustupHome;
    show(rustupHome, ["toolchains", "update-hashes", "settings.toml"]);
  }

  const existing = [...new Set(directories)].filter((directory) => fs.existsSync(directory) && !SYSTEM.test(directory));
  return {
    directories: existing.filter((inner) => !existing.some((outer) => outer !== inner && isWithin(inner, outer))),
    path: [...new Set(entries)],
    variables,
  };
}
