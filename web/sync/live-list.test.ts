import { expect, test } from "vitest";
import type { TaskPage, TaskSummary } from "../../protocol/tasks.ts";
import { type ListFilter, LiveList } from "./live-list.ts";

function task(id: string, updatedAt: number, more: Partial<TaskSummary> = {}): TaskSummary {
  return { id, updatedAt, title: id, archived: false, project: null, group: null, ...more } as TaskSummary;
}

/** A list whose reads wait until the test answers them. */
function listOf(filter: ListFilter) {
  const reads: (PromiseWithResolvers<TaskPage> & { limit: number })[] = [];
  const list = new LiveList(
    filter,
    ({ limit }) => {
      const read = { ...Promise.withResolvers<TaskPage>(), limit };
      reads.push(read);
      return read.promise;
    },
    2,
  );
  async function answer(index: number, tasks: TaskSummary[], next: string | null = null): Promise<void> {
    reads[index].resolve({ tasks, next });
    await reads[index].promise;
  }
  return { list, reads, answer, ids: () => list.store.get().tasks?.map(({ id }) => id) };
}

test("changes that overtake a page win over it", async () => {
  const { list, answer, ids } = listOf({ in: "none" });
  list.ensure();
  list.change("a");
  list.change("b", task("b", 5, { project: "p" }));
  list.change("d", task("d", 9));
  await answer(0, [task("a", 3), task("b", 2), task("c", 1)]);
  expect(ids()).toEqual(["d", "c"]);
});

test("a task that sorts behind the last page waits for the page that it belongs to", async () => {
  const { list, answer, ids } = listOf({});
  list.ensure();
  await answer(0, [task("a", 9), task("b", 8)], "8-b");
  list.change("d", task("d", 1));
  expect(ids()).toEqual(["a", "b"]);
  list.more();
  await answer(1, [task("c", 5), task("d", 1)]);
  expect(ids()).toEqual(["a", "b", "c", "d"]);
});

test("after a gap, a list is read as far as it reached, and an answer from before the gap is dropped", async () => {
  const { list, reads, answer, ids } = listOf({});
  list.restart({ tasks: [task("a", 9), task("b", 8), task("c", 7)], next: "7-c" });
  list.more();
  list.restart({ tasks: [task("a", 9)], next: "9-a" });
  list.ensure();
  await answer(0, [task("deleted", 6)]);
  expect(ids()).toEqual(["a", "b", "c"]);
  expect(reads[1].limit).toBe(3);
  await answer(1, [task("a", 9), task("c", 7)]);
  expect(ids()).toEqual(["a", "c"]);
});

test("a failed read is tried again only when asked", async () => {
  const { list, reads, answer, ids } = listOf({});
  list.ensure();
  reads[0].reject(new Error("Refused."));
  await expect.poll(() => list.store.get().error).toBeTruthy();
  list.ensure();
  expect(reads).toHaveLength(1);
  list.more();
  await answer(1, [task("a", 1)]);
  expect(ids()).toEqual(["a"]);
});
