import { History, Laptop } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import type { Configuration } from "../../protocol/configuration.ts";
import type { ValueScope } from "../../protocol/vault.ts";
import { PlacePicker, useViewpoint } from "../extensions/place.tsx";
import { deferred } from "../frame/deferred.tsx";
import { Section } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { useRead } from "../sync/queries.ts";
import { Button } from "../ui/button.tsx";
import { TextArea } from "../ui/field.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { useEditing } from "./draft.ts";
import { KeysSection } from "./keys-section.tsx";
import { SaveBar } from "./save-bar.tsx";
import { VersionLine, VersionsDialog } from "./versions.tsx";

const ImportDialog = deferred(() => import("./import-dialog.tsx"), null);

const REACH: Record<ValueScope, string> = {
  team: t("For all of the team's tasks. An environment's configuration and a person's own go over it."),
  environment: t("For the tasks in this environment. It goes over the team's."),
  personal: t("For your private tasks. It goes over the team's and the environment's."),
};

function Editor({ stored }: { stored: Configuration }): ReactNode {
  const viewpoint = useViewpoint();
  const editing = useEditing(viewpoint, stored);
  const form = useRef<HTMLFormElement>(null);
  const [dialog, setDialog] = useState<"versions" | "import">();
  const refusal = viewpoint.refusalFor(viewpoint.place.scope);
  const close = (): void => setDialog(undefined);
  return (
    <>
      <div className="-mt-5 flex flex-wrap items-center gap-2">
        <Button icon={Laptop} refusal={refusal} onClick={() => setDialog("import")}>
          {t("Import from a laptop")}
        </Button>
        {stored.version > 0 && (
          <Button icon={History} onClick={() => setDialog("versions")}>
            {t("Versions")}
          </Button>
        )}
        <p className="flex min-w-0 text-xs text-soft">
          <VersionLine {...stored} />
        </p>
      </div>
      {/* Enter in the search field must not save. */}
      <form ref={form} className="flex flex-col gap-8 **:scroll-mb-28" onSubmit={(event) => event.preventDefault()}>
        <KeysSection stored={stored} editing={editing} />
        <Section
          title={t("Instructions")}
          description={t("Codex reads them before a repository's AGENTS.md. Those of all three scopes add up.")}
        >
          <TextArea
            aria-label={t("Instructions")}
            className="min-h-28"
            readOnly={refusal !== undefined}
            value={editing.content.instructions}
            onChange={(event) => editing.edit({ instructions: event.target.value })}
          />
        </Section>
      </form>
      <SaveBar
        stored={stored}
        editing={editing}
        refusal={refusal}
        onSave={() => form.current?.reportValidity() && editing.saving.mutate()}
      />
      {dialog === "versions" && <VersionsDialog editing={editing} onClose={close} />}
      {dialog === "import" && <ImportDialog onClose={close} />}
    </>
  );
}

export default function ConfigurationSection(): ReactNode {
  const { team, place, isPending } = useViewpoint();
  const query = useRead("GET /teams/:team/configuration", { team, query: place }, { enabled: !isPending });
  return (
    <>
      <div className="flex flex-col gap-2">
        <PlacePicker />
        <p className="text-soft">{REACH[place.scope]}</p>
      </div>
      {query.data ? (
        <Editor key={`${place.scope}:${place.environment}`} stored={query.data} />
      ) : (
        <Pending query={query} />
      )}
    </>
  );
}
