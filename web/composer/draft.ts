import { useMutation } from "@tanstack/react-query";
import type { NewGoal } from "../../protocol/activity.ts";
import type { Attachment } from "../../protocol/messages.ts";
import { defaultSettings } from "../../protocol/presets.ts";
import type { TaskSettings } from "../../protocol/settings.ts";
import { randomKey } from "../sync/client.ts";
import { withDeadline } from "../sync/commands.ts";
import { savedStores } from "../sync/saved.ts";
import { type Store, useStore } from "../sync/store.ts";

export type Draft = {
  prompt: string;
  /** Already uploaded, so they outlast the page. */
  attachments: Attachment[];
  /** Only a new task has these four. */
  environment: string;
  branch: string;
  settings: TaskSettings;
  goal: NewGoal | null;
  /** The last request that got no clear answer. Sending the same draft reuses its key, so it cannot count twice. */
  attempt: { key: string; request: string } | null;
};

export const EMPTY_DRAFT: Draft = {
  prompt: "",
  attachments: [],
  environment: "",
  branch: "",
  settings: defaultSettings,
  goal: null,
  attempt: null,
};

const drafts = savedStores<Draft>("draft", EMPTY_DRAFT);

export function taskDraft(team: string, task: string): Store<Draft> {
  return drafts(`${team}:${task}`);
}

export function newTaskDraft(team: string): Store<Draft> {
  return taskDraft(team, "new");
}

export type Mode = "steer" | "queue";

type Outgoing = { prompt: string; attachments: string[] };

type Deliver = (call: { body: Outgoing; idempotencyKey: string; signal: AbortSignal }, mode: Mode) => Promise<unknown>;

export type DraftControl = {
  store: Store<Draft>;
  draft: Draft;
  edit(change: Partial<Draft>): void;
  send(mode: Mode): void;
  sending: boolean;
  error: Error | null;
};

/** A draft is cleared only once the edge has acknowledged it. */
export function useDraft(store: Store<Draft>, deliver: Deliver): DraftControl {
  const draft = useStore(store);
  const change = (fields: Partial<Draft>): void => store.set({ ...store.get(), ...fields });

  const mutation = useMutation({
    async mutationFn(mode: Mode): Promise<void> {
      const { attempt, ...sent } = store.get();
      const request = JSON.stringify(sent);
      const key = attempt?.request === request ? attempt.key : randomKey();
      change({ attempt: { key, request } });
      const body = { prompt: sent.prompt, attachments: sent.attachments.map(({ id }) => id) };
      await withDeadline((signal) => deliver({ body, idempotencyKey: key, signal }, mode));
      const { prompt, attachments } = store.get();
      change({
        attempt: null,
        attachments: attachments.filter(({ id }) => !body.attachments.includes(id)),
        ...(prompt === sent.prompt && { prompt: "", branch: "", goal: null }),
      });
    },
  });

  return {
    store,
    draft,
    edit(fields) {
      change(fields);
      if (mutation.isError) mutation.reset();
    },
    send: mutation.mutate,
    sending: mutation.isPending,
    error: mutation.error,
  };
}
