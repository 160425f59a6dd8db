import { useMutation } from "@tanstack/react-query";
import { Hammer } from "lucide-react";
import type { ReactNode } from "react";
import type { Environment } from "../../protocol/environments.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { refreshEnvironments } from "../sync/queries.ts";
import { savedStores } from "../sync/saved.ts";
import { useTeam } from "../sync/session.ts";
import { useStore } from "../sync/store.ts";
import { Button } from "../ui/button.tsx";
import { Actions, Form } from "../ui/form.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { DraftFields } from "./draft-fields.tsx";
import { changeOf, type DraftForm, formOf } from "./draft-form.ts";
import { startBuild } from "./start-build.ts";
import { buildRefusal } from "./status.ts";

/** The parts that were edited here and not saved. They lie over the stored draft, so no update can replace them. */
const unsavedEdits = savedStores<Partial<DraftForm>>("environment-edits", {});

export function DraftEditor({ environment }: { environment: Environment }): ReactNode {
  const team = useTeam();
  const store = unsavedEdits(environment.id);
  const edits = useStore(store);
  const isEdited = Object.keys(edits).length > 0;

  async function saveEdits(): Promise<void> {
    if (!isEdited) return;
    const input = { team, environment: environment.name, body: changeOf(edits, formOf(environment.draft)) };
    await client.call("PATCH /teams/:team/environments/:environment", input);
    await refreshEnvironments();
    // What was typed while the request was out is still unsaved.
    if (store.get() === edits) store.set({});
  }

  const submit = useMutation({
    async mutationFn(action: "save" | "build") {
      await saveEdits();
      if (action === "build") await startBuild(team, environment);
    },
  });
  const pending = submit.isPending && submit.variables;
  const refusal = buildRefusal(environment);
  const unbuilt = environment.newestBuild && !environment.draftBuilt && t("Changed since the last build.");

  function discard(): void {
    store.set({});
    submit.reset();
  }

  return (
    <Form onSubmit={() => submit.mutate("save")}>
      <DraftFields
        form={{ ...formOf(environment.draft), ...edits }}
        edit={(change) => store.set({ ...edits, ...change })}
      />
      <div className="sticky bottom-0 -mx-1 -my-3 flex flex-col gap-3 bg-(--backdrop,var(--color-surface)) px-1 py-3">
        <ErrorNote error={submit.error} />
        <Actions remark={isEdited ? t("Unsaved changes.") : (refusal ?? unbuilt)}>
          <Button
            look={isEdited || !environment.draftBuilt ? "primary" : "plain"}
            icon={Hammer}
            busy={pending === "build"}
            refusal={refusal}
            onClick={() => submit.mutate("build")}
          >
            {isEdited ? t("Save and build") : t("Build")}
          </Button>
          {isEdited && (
            <>
              <Button type="submit" busy={pending === "save"}>
                {t("Save")}
              </Button>
              <Button look="quiet" onClick={discard}>
                {t("Discard")}
              </Button>
            </>
          )}
        </Actions>
      </div>
    </Form>
  );
}
