import { fold } from "../../protocol/search-text.ts";
import type { TaskFilter, TaskPage, TaskSummary } from "../../protocol/tasks.ts";
import { createStore, type Store } from "./store.ts";

const PAGE_TASKS = 50;
const LARGEST_PAGE = 500;

export type ListFilter = Partial<TaskFilter>;

export type Listing = {
  /** Undefined until the first page has arrived. */
  tasks: TaskSummary[] | undefined;
  next: string | null;
  /** Changes may have been missed. `ensure` reads it again. */
  stale: boolean;
  loading: boolean;
  error: Error | null;
};

export type ReadPage = (query: ListFilter & { cursor?: string; limit: number }) => Promise<TaskPage>;

/** The id of the project or group that a task is in, or "none". */
export function placeOf(task: Pick<TaskSummary, "project" | "group">): string {
  return task.project ?? task.group ?? "none";
}

function isInState({ status, outcome }: TaskSummary, state: TaskFilter["state"]): boolean {
  if (state === "active") return status !== "idle";
  return state === (state === "waiting" ? status : outcome);
}

function matches(task: TaskSummary, filter: ListFilter): boolean {
  const { archived = "false", in: place, environment, state, person, title, since = 0 } = filter;
  return (
    (archived === "any" || archived === String(task.archived)) &&
    (!place || place === placeOf(task)) &&
    (!environment || environment === task.environment) &&
    (!state || isInState(task, state)) &&
    (!person || person === task.owner.id || person === task.assignee?.id) &&
    (!title || fold(task.title).includes(fold(title))) &&
    task.updatedAt >= since
  );
}

/** The pages of a filtered task list that have been read so far, kept up to date by the changes that it is told of. */
export class LiveList {
  readonly store: Store<Listing> = createStore<Listing>({
    tasks: undefined,
    next: null,
    stale: true,
    loading: false,
    error: null,
  });
  readonly #filter: ListFilter;
  readonly #read: ReadPage;
  readonly #firstPage: number;
  /** The last task that a page brought, while more follow. What sorts behind it comes with a later page. */
  #edge: TaskSummary | undefined;
  /** What changed during the current read, whose answer may be older. */
  #overtaking: Map<string, TaskSummary | undefined> | undefined;

  constructor(filter: ListFilter, read: ReadPage, firstPage: number = PAGE_TASKS) {
    this.#filter = filter;
    this.#read = read;
    this.#firstPage = firstPage;
  }

  /** Reads the list if it is new or stale, as far as it reached before. A failure waits for `more`. */
  ensure(): void {
    const { stale, error } = this.store.get();
    if (stale && !error) this.more();
  }

  /** Reads the next page, or tries again what failed. */
  more(): void {
    const { tasks = [], next, stale, loading } = this.store.get();
    if (loading) return;
    if (stale) void this.#load([], undefined, Math.max(tasks.length, this.#firstPage));
    else if (next) void this.#load(tasks, next, PAGE_TASKS);
  }

  /** After a gap in the changes. A current first page saves the read, unless the list reached further. */
  restart(first?: TaskPage): void {
    this.#overtaking = undefined;
    const reach = this.store.get().tasks?.length ?? 0;
    if (first && (first.next === null || first.tasks.length >= reach)) this.#show([], first);
    else this.#update({ stale: true, loading: false, error: null });
  }

  /** Without `task`, the task has been deleted. */
  change(id: string, task?: TaskSummary): void {
    this.#overtaking?.set(id, task);
    const { tasks } = this.store.get();
    const changed = tasks && this.#placed(tasks, id, task);
    if (changed !== tasks) this.#update({ tasks: changed });
  }

  async #load(kept: TaskSummary[], from: string | undefined, wanted: number): Promise<void> {
    const overtaking = new Map<string, TaskSummary | undefined>();
    this.#overtaking = overtaking;
    this.#update({ loading: true, error: null });
    try {
      const page: TaskPage = { tasks: [], next: from ?? null };
      do {
        const limit = Math.min(wanted - page.tasks.length, LARGEST_PAGE);
        const { tasks, next } = await this.#read({ ...this.#filter, cursor: page.next ?? undefined, limit });
        if (this.#overtaking !== overtaking) return;
        page.tasks.push(...tasks);
        page.next = next;
      } while (page.next && page.tasks.length < wanted);
      this.#show(kept, page);
    } catch (error) {
      if (this.#overtaking !== overtaking) return;
      this.#overtaking = undefined;
      this.#update({ loading: false, error: error instanceof Error ? error : new Error(String(error)) });
    }
  }

  #show(kept: TaskSummary[], page: TaskPage): void {
    this.#edge = page.next ? page.tasks.at(-1) : undefined;
    let tasks = [...new Map([...kept, ...page.tasks].map((task) => [task.id, task])).values()];
    for (const [id, task] of this.#overtaking ?? []) tasks = this.#placed(tasks, id, task);
    this.#overtaking = undefined;
    this.#update({ tasks, next: page.next, stale: false, loading: false, error: null });
  }

  /** Gives the same array if the change does not concern this list. */
  #placed(tasks: TaskSummary[], id: string, task: TaskSummary | undefined): TaskSummary[] {
    const others = tasks.filter((other) => other.id !== id);
    const belongs = task && matches(task, this.#filter) && !(this.#edge && this.#precedes(this.#edge, task));
    if (!belongs) return others.length === tasks.length ? tasks : others;
    const index = others.findIndex((other) => this.#precedes(task, other));
    others.splice(index < 0 ? others.length : index, 0, task);
    return others;
  }

  #precedes(first: TaskSummary, second: TaskSummary): boolean {
    const key = this.#filter.order === "rank" ? "rank" : "updatedAt";
    return first[key] === second[key] ? first.id > second.id : first[key] > second[key];
  }

  #update(change: Partial<Listing>): void {
    this.store.set({ ...this.store.get(), ...change });
  }
}
