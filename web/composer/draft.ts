import { useMutation } from "@tanstack/react-query";
import { SlipwayError } from "../../protocol/errors.ts";
import { randomKey } from "../sync/client.ts";
import { savedStores } from "../sync/saved.ts";
import { type Store, useStore } from "../sync/store.ts";

const ANSWER_MS = 20_000;

export type Draft = {
  prompt: string;
  /** Only a new task has these two. */
  environment: string;
  branch: string;
  /** The last request that got no clear answer. Sending the same again reuses its key, so it cannot count twice. */
  attempt: { key: string; request: string } | null;
};

export const drafts = savedStores<Draft>("draft", { prompt: "", environment: "", branch: "", attempt: null });

export function newTaskDraft(team: string): Store<Draft> {
  return drafts(`${team}:new`);
}

type Deliver<Request> = (call: { body: Request; idempotencyKey: string; signal: AbortSignal }) => Promise<unknown>;

export type DraftControl<Request> = {
  draft: Draft;
  edit(change: Partial<Draft>): void;
  send(request: Request): void;
  sending: boolean;
  error: Error | null;
};

/** A draft is cleared only once the edge has acknowledged it. */
export function useDraft<Request extends { prompt: string }>(
  store: Store<Draft>,
  deliver: Deliver<Request>,
): DraftControl<Request> {
  const draft = useStore(store);
  const change = (fields: Partial<Draft>): void => store.set({ ...store.get(), ...fields });

  const mutation = useMutation({
    async mutationFn(body: Request): Promise<void> {
      const request = JSON.stringify(body);
      const { attempt } = store.get();
      const key = attempt?.request === request ? attempt.key : randomKey();
      change({ attempt: { key, request } });
      const signal = AbortSignal.timeout(ANSWER_MS);
      await deliver({ body, idempotencyKey: key, signal }).catch((error: unknown) => {
        throw signal.aborted ? silence() : error;
      });
      change(store.get().prompt === body.prompt ? { prompt: "", branch: "", attempt: null } : { attempt: null });
    },
  });

  return {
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

function silence(): SlipwayError {
  const message = `Slipway did not answer within ${ANSWER_MS / 1000} seconds.`;
  return new SlipwayError("timed_out", message, "Send it again. It cannot arrive twice.");
}
