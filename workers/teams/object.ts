import type { Connection, ConnectionContext, WSMessage } from "partyserver";
import migrations from "../../drizzle/team/migrations.js";
import type { Inbox, InboxMark } from "../../protocol/inbox.ts";
import { ViewerMessage } from "../../protocol/journal.ts";
import type { Outline } from "../../protocol/projects.ts";
import type { SearchPage } from "../../protocol/search.ts";
import type { TaskPage, TaskSummary } from "../../protocol/tasks.ts";
import type { TeamMessage } from "../../protocol/team.ts";
import type { Bindings } from "../bindings.ts";
import { Inboxes } from "../inbox/inboxes.ts";
import { Agenda } from "../objects/agenda.ts";
import { taskObject } from "../objects/names.ts";
import { attempt, type Outcome } from "../objects/outcome.ts";
import { peerOf } from "../objects/peers.ts";
import { StoredObject } from "../objects/stored-object.ts";
import { type ViewerConnection, type ViewerState, Viewers } from "../objects/viewers.ts";
import { changeOutline, type OutlineCommand } from "../projects/outline.ts";
import { destinationOf, type Move, NO_PLACE, type Placement, placeId, topRank } from "../projects/placement.ts";
import { alertPerson } from "../push/send.ts";
import { type Passage, SearchIndex, type SearchQuery } from "../search/search-index.ts";
import { TaskIndex, type TaskQuery } from "./task-index.ts";

const SNAPSHOT: TaskQuery = { in: NO_PLACE, archived: "false", order: "activity", limit: 50 };
const EVICTIONS_AT_ONCE = 50;

/** A team's live task index and search, its projects and groups, and its people's inboxes. */
export class TeamObject extends StoredObject {
  readonly #viewers = new Viewers<TeamMessage>(this.ctx, () => this.getConnections());
  readonly #tasks = new TaskIndex(this.db);
  readonly #search = new SearchIndex(this.db);
  readonly #inboxes = new Inboxes(this.db);
  readonly #agenda = new Agenda(this.ctx.storage, this.db, { alert: () => this.#alert(), evict: () => this.#evict() });

  constructor(ctx: DurableObjectState, env: Bindings) {
    super(ctx, env, migrations);
  }

  indexTask(task: TaskSummary, followers: string[]): void {
    this.#tasks.put(task);
    this.#viewers.broadcast({ type: "task", task });
    const concerned = followers.filter((person) => this.#inboxes.follow(person, task));
    for (const person of concerned) this.#tellInbox(person);
    if (concerned.length > 0) this.#scheduleAlert();
    // Its project was deleted while the task was on its way there.
    if (!this.#places.includes(placeId(task))) void this.#schedule("evict");
  }

  /** Gives the position that the task's passages now reach to, or nothing if the task is not in the index. */
  indexPassages(task: string, passages: Passage[]): number | undefined {
    if (!this.#tasks.find(task)) return undefined;
    for (const passage of passages) this.#search.add(task, passage);
    return this.#search.reach(task);
  }

  forgetTask(id: string): void {
    this.#tasks.remove(id);
    this.#search.remove(id);
    this.#viewers.broadcast({ type: "deleted", id });
    for (const person of this.#inboxes.remove(id)) this.#tellInbox(person);
  }

  environmentsChanged(): void {
    this.#viewers.broadcast({ type: "environments" });
  }

  listTasks(query: TaskQuery): TaskPage {
    return this.#tasks.list(query);
  }

  search(query: SearchQuery): SearchPage {
    return this.#search.search(query);
  }

  inbox(person: string, offset: number, limit: number): Inbox {
    return { items: this.#inboxes.items(person, offset, limit), counts: this.#inboxes.counts(person) };
  }

  markInbox(person: string, mark: InboxMark, only: string | undefined): Outcome<void> {
    return attempt(() => {
      const tasks = only ? [this.#tasks.require(only)] : this.#inboxes.items(person).map(({ task }) => task);
      if (tasks.filter((task) => this.#inboxes.mark(person, task, mark)).length > 0) this.#tellInbox(person);
    });
  }

  outline(): Outline {
    return this.ctx.storage.kv.get<Outline>("outline") ?? { projects: [], groups: [] };
  }

  async changeOutline(command: OutlineCommand): Promise<Outcome<Outline>> {
    const outcome = attempt(() => changeOutline(this.outline(), command));
    if (!outcome.ok) return outcome;
    this.ctx.storage.kv.put("outline", outcome.value);
    this.#viewers.broadcast({ type: "outline", outline: outcome.value });
    if (command.type === "deleteProject" || command.type === "deleteGroup") await this.#schedule("evict");
    return outcome;
  }

  /** Where a move would put a task, or a new one. The task itself decides whether it goes. */
  place(move: Move, task?: string): Outcome<Placement> {
    return attempt(() => {
      const from = task === undefined ? undefined : this.#tasks.require(task);
      const to = destinationOf(this.outline(), from ?? { project: null, group: null }, move);
      if (from && move.after) return { ...to, rank: this.#tasks.rankBehind(move.after, placeId(to), from.id) };
      const stays = from && move.after === undefined && placeId(from) === placeId(to);
      return { ...to, rank: stays ? from.rank : topRank(Date.now()) };
    });
  }

  override getConnectionTags(_connection: Connection, context: ConnectionContext): string[] {
    return [personOf(context)];
  }

  override onConnect(connection: ViewerConnection, context: ConnectionContext): void {
    const unread = this.#inboxes.unread(personOf(context));
    this.#viewers.join(connection, { type: "snapshot", outline: this.outline(), unread, ...this.listTasks(SNAPSHOT) });
  }

  override onMessage(connection: ViewerConnection, data: WSMessage): void {
    const message = ViewerMessage.parse(JSON.parse(String(data)));
    if (message.type === "ack") this.#viewers.acknowledge(connection, message.at);
  }

  override onAlarm(): Promise<void> {
    return this.#agenda.onAlarm();
  }

  get #places(): string[] {
    const { projects, groups } = this.outline();
    return [NO_PLACE, ...[...projects, ...groups].map(({ id }) => id)];
  }

  #tellInbox(person: string): void {
    const devices = [...this.getConnections<ViewerState>(person)];
    if (devices.length === 0) return;
    const message: TeamMessage = { type: "inbox", unread: this.#inboxes.unread(person) };
    for (const device of devices) this.#viewers.send(device, message);
  }

  #schedule(job: "alert" | "evict", delayMs = 0): Promise<void> {
    this.#agenda.schedule(job, delayMs);
    return this.#agenda.run();
  }

  #scheduleAlert(): void {
    const at = this.#inboxes.nextAlertAt();
    if (at !== null) void this.#schedule("alert", at - Date.now());
  }

  /** The sending is not awaited, so that one slow push service holds up nobody else's alert. */
  #alert(): void {
    for (const { person, task } of this.#inboxes.takeDueAlerts())
      this.ctx.waitUntil(alertPerson(this.env, person, this.name, this.#tasks.require(task)));
    this.#scheduleAlert();
  }

  /** Takes tasks out of projects and groups that have been deleted. */
  async #evict(): Promise<void> {
    const homeless = this.#tasks.outside(this.#places, EVICTIONS_AT_ONCE);
    await Promise.all(homeless.map(({ id, place }) => taskObject(this.env, this.name, id).leave(place)));
    if (homeless.length === EVICTIONS_AT_ONCE) this.#agenda.schedule("evict");
  }
}

function personOf(context: ConnectionContext): string {
  const peer = peerOf(context);
  if (peer.role !== "member") throw new Error("Only members follow a team.");
  return peer.person;
}
