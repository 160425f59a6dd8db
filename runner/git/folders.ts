import type { EnvironmentSpec } from "../../protocol/environment-spec.ts";
import { WORKSPACE } from "../../protocol/paths.ts";
import { folderNames } from "../../protocol/repositories.ts";

/** One of a workspace's repositories or, without a URL, the plain folder of an environment that has none. */
export type Folder = {
  index: number;
  name: string;
  /** Inside a sandbox. */
  path: string;
  url: string | undefined;
  /** Null is the remote's default. */
  branch: string | null;
  /** Tells its mirror and its part of the store from the others'. Empty for the first. */
  suffix: string;
  /** What the paths of its files begin with, as seen from the first. */
  prefix: string;
};

export function foldersOf(spec: EnvironmentSpec): Folder[] {
  return folderNames(spec).map((name, index) => ({
    index,
    name,
    path: `${WORKSPACE}/${name}`,
    url: spec.repositories[index]?.url,
    branch: spec.repositories[index]?.branch ?? null,
    suffix: index === 0 ? "" : `-${index}`,
    prefix: index === 0 ? "" : `../${name}/`,
  }));
}

/** Those of these paths, spelled as seen from the first folder, that lie in this one, as seen from it. */
export function pathsIn({ prefix }: Folder, paths: string[]): string[] {
  const own = paths.filter((path) => (prefix ? path.startsWith(prefix) : !path.startsWith("../")));
  return own.map((path) => path.slice(prefix.length));
}
