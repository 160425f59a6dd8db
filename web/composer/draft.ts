import { useSyncExternalStore } from "react";
import type { NewGoal } from "../../protocol/activity.ts";
import type { Problem } from "../../protocol/errors.ts";
import type { Attachment, Reference } from "../../protocol/messages.ts";
import type { TaskSettings } from "../../protocol/settings.ts";
import type { Person } from "../../protocol/values.ts";
import { withReferences } from "../attachments/references.tsx";
import { savedStores } from "../sync/saved.ts";
import { createStore, type Store } from "../sync/store.ts";

/** What a message says. Its attachments are uploaded already. */
export type Content = {
  prompt: string;
  attachments: Attachment[];
  references: Reference[];
  mentions?: Person[] | undefined;
};

/** A task's own checks, and the model of each attempt at it. An empty one is the task's. */
export type Judging = { ownChecks: string[]; checkRetries: number; models: string[] };

/** Where and how a new task starts. An empty text leaves the choice to the default. */
export type Start = {
  project: string;
  group: string;
  directory: string;
  environment: string;
  branch: string;
  /** Those that the person chose. The edge takes the others from the configuration. */
  settings: Partial<TaskSettings>;
  /** Full access was chosen for this very task. Without that, the stored choice of it gives way to the default. */
  wantsFullAccess: boolean;
  goal: NewGoal | null;
  judging: Judging | null;
  shared: boolean;
};

export type Upload = { id: string; name: string };

export type Draft = Content &
  Start & {
    /** Files on their way to becoming attachments. */
    uploads: Upload[];
    /** Why the edge sent the text back. */
    refusal: Problem | null;
    /** A request that may have counted although it failed. Sending the same again reuses its key. */
    attempt: { key: string; request: string } | null;
  };

export const EMPTY_DRAFT: Draft = {
  prompt: "",
  attachments: [],
  references: [],
  project: "",
  group: "",
  directory: "",
  environment: "",
  branch: "",
  settings: {},
  wantsFullAccess: false,
  goal: null,
  judging: null,
  shared: false,
  mentions: [],
  uploads: [],
  refusal: null,
  attempt: null,
};

const drafts = savedStores<Draft>("draft", EMPTY_DRAFT);

/** Without a task, the draft of a new one. */
export function taskDraft(team: string, task: string | null): Store<Draft> {
  return drafts(`${team}:${task ?? "new"}`);
}

export function newTaskDraft(team: string): Store<Draft> {
  return taskDraft(team, null);
}

export function editDraft(draft: Store<Draft>, change: Partial<Draft>): void {
  draft.set({ ...draft.get(), ...change });
}

/** Renders again only when the part that `pick` gives changes, so that a keystroke renders the text field alone. */
export function useDraft<Part>(draft: Store<Draft>, pick: (draft: Draft) => Part): Part {
  return useSyncExternalStore(draft.subscribe, () => pick(draft.get()));
}

/** Puts content in front of what a draft holds. Two tabs may both do so; the second changes nothing. */
export function withContent(held: Content, added: Content): Content {
  const isThere = `\n\n${held.prompt}\n\n`.includes(`\n\n${added.prompt}\n\n`);
  const attachments = added.attachments.filter(({ id }) => !held.attachments.some((other) => other.id === id));
  return {
    prompt: isThere ? held.prompt : [added.prompt, held.prompt].filter((text) => text.trim()).join("\n\n"),
    attachments: [...attachments, ...held.attachments],
    references: withReferences(added.references, held.references),
    mentions: withMentions(added.mentions, held.mentions),
  };
}

/** Both lists, with each person once. */
export function withMentions(held: Person[] = [], added: Person[] = []): Person[] {
  return [...held, ...added.filter(({ id }) => !held.some((other) => other.id === id))];
}

/** The drafts that a recording is on its way into. */
export const draftsAwaitingSound = createStore<Store<Draft>[]>([]);
