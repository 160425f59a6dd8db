import type { UseMutationResult } from "@tanstack/react-query";
import { useState } from "react";
import { problemOf, SlipwayError } from "../../protocol/errors.ts";
import type { ImageSettings, ImageSettingsChange } from "../../protocol/image-generation.ts";
import { useChange } from "../sync/change.ts";
import { client } from "../sync/client.ts";
import { SLOW_ANSWER_MS } from "../sync/commands.ts";
import { refresh } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";

export const SETTINGS = "GET /teams/:team/image-generation";

export type Draft = {
  /** The person's edits over what is saved. */
  shown: ImageSettings & { apiKey: string };
  isEdited: boolean;
  /** Somebody else saved first, and the next save goes over that. */
  overwrites: boolean;
  edit(change: ImageSettingsChange): void;
  save: UseMutationResult<unknown, Error, void>;
  check: UseMutationResult<unknown, Error, void>;
};

export function useDraft(saved: ImageSettings): Draft {
  const team = useTeam();
  const [edits, setEdits] = useState<ImageSettingsChange>();
  const shown = { ...saved, apiKey: "", ...edits };
  const { baseUrl, apiKey, ...choices } = edits ?? {};
  // What was typed for a separate API is not sent once its fields are out of sight.
  const body = shown.source === "separate" ? { ...choices, baseUrl, apiKey: apiKey || undefined } : choices;

  async function send(signal: AbortSignal): Promise<void> {
    try {
      await client.call("PATCH /teams/:team/image-generation", { team, body, signal });
    } catch (error) {
      if (problemOf(error).code === "edit_conflict") {
        setEdits((held) => ({ ...held, version: undefined }));
        await refresh(SETTINGS);
      }
      throw error;
    }
  }

  async function tryOut(signal: AbortSignal): Promise<void> {
    const input = { team, body: { ...body, version: undefined }, signal };
    const { problem } = await client.call("POST /teams/:team/image-generation/test", input);
    if (problem) throw SlipwayError.from(problem);
  }

  const save = useChange(send, [SETTINGS], () => setEdits(undefined));
  const check = useChange(tryOut, [], undefined, SLOW_ANSWER_MS);

  function edit(change: ImageSettingsChange): void {
    // A key keeps the address that it was typed for, whatever a colleague saves meanwhile.
    const address = change.apiKey ? { baseUrl: shown.baseUrl } : {};
    setEdits({ version: saved.version, ...edits, ...address, ...change });
    check.reset();
  }

  const isEdited = edits !== undefined;
  return { shown, isEdited, overwrites: isEdited && edits.version === undefined, edit, save, check };
}
