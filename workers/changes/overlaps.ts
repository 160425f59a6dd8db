import type { ChangedFile, Overlap } from "../../protocol/changes.ts";
import { limits } from "../../protocol/limits.ts";
import { bareUrl, folderNames } from "../../protocol/repositories.ts";
import type { Member } from "../auth/access.ts";
import { teamObject } from "../objects/names.ts";
import { type TaskAddress, taskAt } from "../tasks/lookup.ts";
import type { TaskState } from "../tasks/machine/state.ts";
import { listFiles } from "./stored.ts";

/** Files by their repository's address and the path that the base has them under. */
function placed(files: ChangedFile[], { build: { spec } }: TaskState): Map<string, ChangedFile> {
  const names = folderNames(spec);
  return new Map(
    files.flatMap((file) => {
      const [, name = names[0] ?? "", path] = (file.oldPath ?? file.path).match(/^(?:\.\.\/([^/]+)\/)?(.*)$/s) ?? [];
      const url = spec.repositories[names.indexOf(name)]?.url;
      return url ? [[`${bareUrl(url)}\0${path}`, file]] : [];
    }),
  );
}

const meet = (a: ChangedFile, b: ChangedFile | undefined): boolean =>
  a.lines.some(({ first, last }) => b?.lines.some((other) => first <= other.last && other.first <= last));

/** Attempts at one prompt and reviews are bound to touch the same lines, and are left out. */
export async function findOverlaps(request: TaskAddress & { caller: Member }): Promise<Overlap[]> {
  const { env, params, caller } = request;
  const state = await taskAt(request).read();
  const { id, changes, attempts, reviewOf } = state.task;
  if (!changes || reviewOf) return [];
  const own = placed(await listFiles(request, changes), state);
  const urls = new Set(state.build.spec.repositories.map(({ url }) => bareUrl(url)));

  async function compare(task: string): Promise<Overlap[]> {
    const address = { env, params: { team: params.team, task } };
    const other = await taskAt(address).read();
    if (other.task.reviewOf || !other.build.spec.repositories.some(({ url }) => urls.has(bareUrl(url)))) return [];
    const theirs = placed(await listFiles(address, other.task.changes), other);
    const files = [...own].flatMap(([place, file]) => (meet(file, theirs.get(place)) ? file.path : []));
    return files.length > 0 ? [{ task, title: other.task.title, files: files.slice(0, limits.listedConflicts) }] : [];
  }

  const open = await teamObject(env, params.team).openTasks(caller.sight);
  const others = open.filter((task) => task !== id && !attempts.includes(task));
  // One may be deleted meanwhile.
  const outcomes = await Promise.allSettled(others.map(compare));
  return outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? outcome.value : []));
}
