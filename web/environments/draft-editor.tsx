import { useMutation } from "@tanstack/react-query";
import { Hammer } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { useSearchParams } from "wouter";
import type { Environment, Proposal } from "../../protocol/environments.ts";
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
import { PrepareDialog } from "./prepare-dialog.tsx";
import { HELPERS, type Helper, SetupHelp } from "./setup-help.tsx";
import { startBuild } from "./start-build.ts";
import { buildRefusal } from "./status.ts";

/** The parts that were edited here and not saved. They lie over the stored draft, so no update can replace them. */
const unsavedEdits = savedStores<Partial<DraftForm>>("environment-edits", {});

function describeFound(found: Proposal["found"]): string {
  if (found.length === 0) return t("No lock file was recognised. Codex can work it out.");
  return t("Proposed from {files}. Look it over, then build.", { files: found.map(({ file }) => file).join(", ") });
}

export function DraftEditor({ environment }: { environment: Environment }): ReactNode {
  const team = useTeam();
  const address = { team, environment: environment.name };
  const store = unsavedEdits(environment.id);
  const edits = useStore(store);
  const form = { ...formOf(environment.draft), ...edits };
  const isEdited = Object.keys(edits).length > 0;
  const [found, setFound] = useState<Proposal["found"]>();
  const [isPreparing, setPreparing] = useState(false);

  async function saveEdits(): Promise<void> {
    if (!isEdited) return;
    const body = changeOf(edits, formOf(environment.draft));
    await client.call("PATCH /teams/:team/environments/:environment", { ...address, body });
    await refreshEnvironments();
    // What was typed while the request was out is still unsaved.
    if (store.get() === edits) store.set({});
  }

  /** It comes as an edit, so Discard brings back what was there. */
  async function propose(): Promise<void> {
    const {
      found: files,
      checks,
      ...scripts
    } = await client.call("POST /teams/:team/environments/:environment/proposal", address);
    if (files.length > 0) store.set({ ...store.get(), ...scripts, ...(checks.length > 0 && { checks }) });
    setFound(files);
  }

  const submit = useMutation({
    async mutationFn(action: "save" | "build" | Helper) {
      setFound(undefined);
      await saveEdits();
      if (action === "build") await startBuild(team, environment);
      else if (action === "propose") await propose();
      else if (action === "prepare") setPreparing(true);
    },
  });

  // The form for a new environment leads here with the help that was chosen in it.
  const [search, setSearch] = useSearchParams();
  const asked = HELPERS.find((helper) => helper === search.get("help"));
  const obey = useEffectEvent((helper: Helper) => {
    setSearch({}, { replace: true });
    submit.mutate(helper);
  });
  useEffect(() => asked && obey(asked), [asked]);

  const pending = submit.isPending && submit.variables;
  const refusal = buildRefusal(environment);
  const unbuilt = environment.newestBuild && !environment.draftBuilt && t("Changed since the last build.");

  function discard(): void {
    store.set({});
    submit.reset();
    setFound(undefined);
  }

  return (
    <>
      <Form onSubmit={() => submit.mutate("save")}>
        <DraftFields
          form={form}
          edit={(change) => store.set({ ...edits, ...change })}
          help={
            <SetupHelp
              hasRepository={form.url.trim() !== ""}
              busy={pending}
              remark={found && describeFound(found)}
              onChoose={submit.mutate}
            />
          }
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
      {isPreparing && <PrepareDialog environment={environment} onClose={() => setPreparing(false)} />}
    </>
  );
}
