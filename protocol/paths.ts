/** Where a task's repositories are, in its sandbox. */
export const WORKSPACE = "/workspace";

/** `path` as seen from the directory `from`, without `.` or `..`. */
export function resolvePath(from: string, path: string): string {
  const parts: string[] = [];
  for (const part of (path.startsWith("/") ? path : `${from}/${path}`).split("/")) {
    if (part === "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  }
  return `/${parts.join("/")}`;
}

export function isInWorkspace(absolute: string): boolean {
  return absolute === WORKSPACE || absolute.startsWith(`${WORKSPACE}/`);
}

/** The one spelling that the API gives a path: from the repository if it is inside, "" for the repository itself. */
export function shortPath(repository: string, path: string): string {
  const absolute = resolvePath(repository, path);
  return `${absolute}/`.startsWith(`${repository}/`) ? absolute.slice(repository.length + 1) : absolute;
}
