import { useMutation } from "@tanstack/react-query";
import { Hammer } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import type { Environment } from "../../protocol/environments.ts";
import { SlipwayError } from "../../protocol/errors.ts";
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
import { environmentHref } from "./addresses.ts";
import { DraftFields } from "./draft-fields.tsx";
import { changeOf, EMPTY_FORM } from "./draft-form.ts";
import { type Helper, SetupHelp } from "./setup-help.tsx";
import { startBuild } from "./start-build.ts";

const UNTOUCHED = { ...EMPTY_FORM, name: "" };
const forms = savedStores("new-environment", UNTOUCHED);

export function NewEnvironmentForm({ onCreated }: { onCreated?(environment: Environment): void }): ReactNode {
  const team = useTeam();
  const [, navigate] = useLocation();
  const store = forms(team);
  const form = { ...UNTOUCHED, ...useStore(store) };
  // Unlike the rest of the form, it is not kept in the browser.
  const [token, setToken] = useState("");
  const url = form.url.trim();
  const host = URL.parse(url)?.host;
  const suggestedName = url && repositoryName(url).replace(/^_+/, "");

  async function createEnvironment(): Promise<Environment> {
    const name = form.name.trim() || suggestedName;
    if (!name)
      throw new SlipwayError("invalid_request", t("It has neither a Git URL nor a name."), t("Give one of them."));
    const created = await client.call("POST /teams/:team/environments", {
      team,
      body: { name, draft: changeOf(form, EMPTY_FORM) },
    });
    if (!host || !token.trim()) return created;
    const address = { team, environment: name };
    const body = { values: [{ kind: "repository", name: host, value: token } as const] };
    await client
      .call("PUT /teams/:team/environments/:environment/values", { ...address, body })
      .catch(async (error) => {
        await client.call("DELETE /teams/:team/environments/:environment", address);
        throw error;
      });
    return created;
  }

  const create = useMutation({
    async mutationFn(next: "build" | Helper) {
      const environment = await createEnvironment();
      // The environment exists now. If its build does not start, its own Build button tries again and says why.
      if (next === "build") await startBuild(team, environment).catch(refreshEnvironments);
      else navigate(`${environmentHref(environment.name)}?help=${next}`, { replace: true });
      store.set(UNTOUCHED);
      return environment;
    },
  });
  const pending = create.isPending && create.variables;

  return (
    <Form onSubmit={() => create.mutate("build", { onSuccess: (environment) => onCreated?.(environment) })}>
      <DraftFields
        form={form}
        edit={(change) => store.set({ ...form, ...change })}
        help={<SetupHelp hasRepository={url !== ""} busy={pending} onChoose={create.mutate} />}
      >
        {host && (
          <Field
            label={t("Token, if the repository is private")}
            hint={t("The runner fetches from {host} with it. It never enters a sandbox, and nobody can read it back.", {
              host,
            })}
            type="password"
            value={token}
            onValue={setToken}
          />
        )}
        <Field
          label={t("Name")}
          placeholder={suggestedName || t("The repository's name")}
          value={form.name}
          onValue={(name) => store.set({ ...form, name })}
        />
      </DraftFields>
      <ErrorNote error={create.error} />
      <Actions>
        <Button type="submit" look="primary" icon={Hammer} busy={pending === "build"}>
          {t("Create and build")}
        </Button>
      </Actions>
    </Form>
  );
}
