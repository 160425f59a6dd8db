import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { problemOf } from "../../protocol/errors.ts";
import type { NewConnection } from "../../protocol/models.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { useTeam } from "../sync/session.ts";
import { Button } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { Actions, Form } from "../ui/form.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { pathOf, testConnection } from "./connection.ts";
import { FIELDS, type KeyedKind } from "./kinds.ts";

export type KeyDraft = { apiKey: string; baseUrl: string; model: string };

function connectionOf(kind: KeyedKind, { apiKey, ...draft }: KeyDraft): NewConnection {
  const baseUrl = draft.baseUrl.trim() || (FIELDS[kind].usual ?? "");
  const model = draft.model.trim();
  return kind === "responses" ? { kind, apiKey, baseUrl, model: model || null } : { kind, apiKey, baseUrl, model };
}

type KeyFormProps = {
  personal: boolean;
  kind: KeyedKind;
  draft: KeyDraft;
  onDraft(draft: KeyDraft): void;
  onSaved(): Promise<void>;
  cancel: ReactNode;
};

export function KeyForm({ personal, kind, draft, onDraft, onSaved, cancel }: KeyFormProps): ReactNode {
  const team = useTeam();
  const { address, usual, model } = FIELDS[kind];
  const save = useMutation({
    async mutationFn({ tested }: { tested: boolean }) {
      const connection = connectionOf(kind, draft);
      if (tested) await testConnection(team, personal, { connection });
      await client.call(`PUT ${pathOf(personal)}`, { team, body: connection });
      await onSaved();
    },
  });
  // Being out of reach now says nothing against the key.
  const mayStillWork = ["model_unreachable", "runner_unavailable"].includes(problemOf(save.error).code);

  return (
    <Form onSubmit={() => save.mutate({ tested: true })}>
      <Field
        label={t("API key")}
        hint={t("Stored encrypted. No sandbox ever holds it.")}
        required
        type="password"
        value={draft.apiKey}
        onValue={(apiKey) => onDraft({ ...draft, apiKey })}
      />
      <div className="grid gap-4 sm:grid-cols-[3fr_2fr]">
        <Field
          placeholder={usual}
          {...address}
          required={!usual}
          inputMode="url"
          value={draft.baseUrl}
          onValue={(baseUrl) => onDraft({ ...draft, baseUrl })}
        />
        <Field
          {...model}
          required={kind !== "responses"}
          value={draft.model}
          onValue={(name) => onDraft({ ...draft, model: name })}
        />
      </div>
      <ErrorNote error={save.error} />
      <Actions>
        <Button type="submit" look="primary" busy={save.isPending}>
          {t("Test and save")}
        </Button>
        {mayStillWork && <Button onClick={() => save.mutate({ tested: false })}>{t("Save untested")}</Button>}
        {cancel}
      </Actions>
    </Form>
  );
}
