import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { problemOf } from "../../protocol/errors.ts";
import type { ModelConnection } from "../../protocol/models.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { refresh } from "../sync/queries.ts";
import { useSession } from "../sync/session.ts";
import { Button } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { Actions, Form } from "../ui/form.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { testConnection } from "./connection.ts";
import { LocalOffer } from "./local-offer.tsx";

const OPENAI = "https://api.openai.com/v1";

type ConnectionFormProps = { saved: ModelConnection | null; onClose(): void };

export function ConnectionForm({ saved, onClose }: ConnectionFormProps): ReactNode {
  const { account, team } = useSession();
  const [apiKey, setApiKey] = useState("");
  const [baseUrl, setBaseUrl] = useState(saved?.baseUrl ?? OPENAI);
  const [model, setModel] = useState(saved?.model ?? "");

  const save = useMutation({
    async mutationFn({ tested }: { tested: boolean }) {
      const body = { apiKey, baseUrl: baseUrl.trim() || OPENAI, model: model.trim() || null };
      if (tested) await testConnection(team.id, body);
      await client.call("PUT /teams/:team/model", { team: team.id, body });
      await refresh("GET /teams/:team/model");
      onClose();
    },
  });
  // Being out of reach now says nothing against the key.
  const mayStillWork = ["model_unreachable", "runner_unavailable"].includes(problemOf(save.error).code);

  return (
    <Form onSubmit={() => save.mutate({ tested: true })}>
      {account.operator && <LocalOffer onSaved={onClose} />}
      <Field
        label={t("API key")}
        hint={t("Stored encrypted. No sandbox ever holds it.")}
        required
        type="password"
        value={apiKey}
        onValue={setApiKey}
      />
      <div className="grid gap-4 sm:grid-cols-[3fr_2fr]">
        <Field
          label={t("Base URL")}
          hint={t("Any provider of the Responses API.")}
          inputMode="url"
          placeholder={OPENAI}
          value={baseUrl}
          onValue={setBaseUrl}
        />
        <Field
          label={t("Model name")}
          hint={t("Optional.")}
          placeholder={t("Codex's default")}
          value={model}
          onValue={setModel}
        />
      </div>
      <ErrorNote error={save.error} />
      <Actions>
        <Button type="submit" look="primary" busy={save.isPending}>
          {t("Test and save")}
        </Button>
        {mayStillWork && <Button onClick={() => save.mutate({ tested: false })}>{t("Save untested")}</Button>}
        {saved && (
          <Button look="quiet" onClick={onClose}>
            {t("Cancel")}
          </Button>
        )}
      </Actions>
    </Form>
  );
}
