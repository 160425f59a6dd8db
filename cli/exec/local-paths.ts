import { spawnSync } from "node:child_process";
import path from "node:path";
import { InvalidArgumentError } from "commander";
import { notEmpty } from "../flags.ts";

// A script for Codex names local directories. A task has the same repository, in another place.

function placeInCheckout(directory: string): string | undefined {
  const { status, stdout } = spawnSync("git", ["-C", directory, "rev-parse", "--show-prefix"], { encoding: "utf8" });
  return status === 0 ? stdout.trimEnd() : undefined;
}

/** A path from the repository, or a local directory of a checkout, which stands for the same one in the task. */
export function workingDirectory(text: string): string {
  const isLocal = path.isAbsolute(notEmpty(text)) || text.split(/[/\\]/).includes("..");
  const within = isLocal ? placeInCheckout(text) : text;
  if (within !== undefined) return path.posix.join(within.trim().replaceAll("\\", "/"), "./").slice(0, -1);
  throw new InvalidArgumentError("It is not in a Git checkout. Give a path from the repository, such as apps/web.");
}

export function directoryOfCheckout(directory: string): string {
  if (placeInCheckout(notEmpty(directory)) !== undefined) return directory;
  throw new InvalidArgumentError("It is not in a Git checkout, and a task has only its environment's repositories.");
}
