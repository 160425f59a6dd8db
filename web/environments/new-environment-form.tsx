import { useMutation } from "@tanstack/react-query";
import { Hammer } from "lucide-react";
import type { ReactNode } from "react";
import type { Environment } from "../../protocol/environments.ts";
import { repositoryName } from "../../protocol/repositories.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { refreshEnvironments } from "../sync/queries.ts";
import { savedStores } from "../sync/saved.ts";
import { useTeam } from "../sync/session.ts";
import { useStore } from "../sync/store.ts";
import { Button } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { Actions, Form } from "../ui/form.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { DraftFields } from "./draft-fields.tsx";
import { changeOf, EMPTY_FORM, repositoriesOf } from "./draft-form.ts";
import { startBuild } from "./start-build.ts";

const UNTOUCHED = { ...EMPTY_FORM, name: "" };
const forms = savedStores("new-environment", UNTOUCHED);

export function NewEnvironmentForm({ onCreated }: { onCreated?(environment: Environment): void }): ReactNode {
  const team = useTeam();
  const store = forms(team);
  const form = useStore(store);
  const suggestedName = form.url.trim() && repositoryName(form.url.trim()).replace(/^_+/, "");

  const create = useMutation({
    async mutationFn() {
      const draft = { ...changeOf(form, EMPTY_FORM), repositories: repositoriesOf(form.url) };
      const body = { name: form.name.trim() || suggestedName, draft };
      const environment = await client.call("POST /teams/:team/environments", { team, body });
      // The environment exists now. If its build does not start, its own Build button tries again and says why.
      await startBuild(team, environment).catch(refreshEnvironments);
      store.set(UNTOUCHED);
      return environment;
    },
  });

  return (
    <Form onSubmit={() => create.mutate(undefined, { onSuccess: (environment) => onCreated?.(environment) })}>
      <DraftFields form={form} edit={(change) => store.set({ ...form, ...change })}>
        <Field
          label={t("Name")}
          placeholder={suggestedName || t("The repository's name")}
          value={form.name}
          onValue={(text) => store.set({ ...form, name: text })}
        />
      </DraftFields>
      <ErrorNote error={create.error} />
      <Actions>
        <Button type="submit" look="primary" icon={Hammer} busy={create.isPending}>
          {t("Create and build")}
        </Button>
      </Actions>
    </Form>
  );
}
