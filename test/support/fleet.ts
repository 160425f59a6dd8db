import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import type { RunnerChange } from "../../protocol/runners.ts";
import type { Install } from "./install.ts";
import type { RunnerNode } from "./runner.ts";

export function changeRunner({ client, team }: Install, { id }: { id: string }, body: RunnerChange) {
  return client.call("PATCH /teams/:team/runners/:runner", { team, runner: id, body });
}

/** Leaves `to` as the only one of the two that takes work, with all of `from`'s tasks saved. */
export async function handOver(install: Install, from: RunnerNode, to: RunnerNode): Promise<void> {
  await changeRunner(install, from, { drain: { seconds: 0 } });
  await changeRunner(install, to, { drain: false });
  await expect.poll(async () => (await from.listed())?.status).toBe("drained");
}

export const hasOnDisk = (runner: RunnerNode, kind: "tasks" | "builds", id: string): boolean =>
  fs.existsSync(path.join(runner.data, "runner", kind, id));

export const PROJECT = {
  ".gitignore": "cache/\n",
  "a.txt": "a\n",
  "gone.txt": "gone\n",
  "same-size.txt": "1111\n",
  "src/util/index.js": "from src\n",
  "lib/util/index.js": "from lib\n",
  "was-directory/inner.txt": "inner\n",
  "was-file": "file\n",
};

export const PROJECT_SETUP = `mkdir -p cache/sealed ~/tool
echo old > cache/sealed/old; echo kept > cache/sealed/kept; chmod 555 cache/sealed; echo one > ~/tool/version`;

/** Every kind of change that a naive copy gets wrong. */
export const AWKWARD_CHANGES = `set -e
echo more >> a.txt; git -c core.hooksPath=/dev/null commit -qam 'By the agent'
unlink gone.txt
touch -r same-size.txt /tmp/date; echo 2222 > same-size.txt; touch -r /tmp/date same-size.txt
find lib -delete; mv src lib
find was-directory -delete; echo now-a-file > was-directory
unlink was-file; mkdir was-file; echo inside > was-file/x
chmod 755 cache/sealed; unlink cache/sealed/old; chmod 555 cache/sealed
echo ignored > cache/new; ln cache/new cache/twin; ln -s /nowhere cache/dangling; mkfifo cache/pipe
echo secret > cache/unreadable; chmod 000 cache/unreadable; truncate -s 1G cache/sparse
echo x > cache/.wh.new; echo y > "cache/$(printf 'caf\\xe9\\n-')"; mkdir cache/empty
echo two > ~/tool/version; echo note > /tmp/note; git add was-file`;

/** Prints all that a program can see of the files. */
export const DESCRIBE_FILES = `find . ~/tool /tmp/note -name .git -prune -o -type d -printf '%p %m\\n' -o -printf '%p %y %m %n %s %T@ %l\\n' | LC_ALL=C sort | cat -v
find . ~/tool /tmp/note -name .git -prune -o -type f -size -1000k -perm -400 -print0 | LC_ALL=C sort -z | xargs -0 cat
git log --format=%s; git diff --cached --name-status; du -m cache/sparse`;
