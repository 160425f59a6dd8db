import { type ReactNode, useState } from "react";
import type { Place } from "../../protocol/configuration.ts";
import { problemOf } from "../../protocol/errors.ts";
import type { Extension, NewExtensionInput, SavedExtensions } from "../../protocol/extensions.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { useExtensionChange } from "./extensions.ts";
import { useViewpoint } from "./place.tsx";

/** A tool or a hook, without what its dialog adds. */
export type Unnamed<Kind> = Omit<Extract<NewExtensionInput, { kind: Kind }>, "name" | "version">;

type SavingProps = {
  title: string;
  /** The one that is edited. Without it a new one goes to the chosen place. */
  former: Extension | undefined;
  /** Throws if a field cannot be read. */
  read(): Unnamed<"tool"> | Unnamed<"hook">;
  onSaved(saved: SavedExtensions): void;
  onClose(): void;
  children: ReactNode;
};

/** Keeps the draft when somebody else has saved meanwhile, and then offers to overwrite. */
export function SavingDialog({ former, read, onSaved, children, ...dialog }: SavingProps): ReactNode {
  const { team, place, environment } = useViewpoint();
  const [name, setName] = useState(former?.name ?? "");
  const [version, setVersion] = useState<number | undefined>(former?.version ?? 0);
  const query: Place = former
    ? { scope: former.scope, environment: former.scope === "environment" ? environment?.name : undefined }
    : place;
  const save = useExtensionChange(async (signal) => {
    const body = { ...read(), name, version };
    return client.call("POST /teams/:team/extensions", { team, query, body, signal });
  }, onSaved);
  function onError(error: Error): void {
    if (former && problemOf(error).code === "edit_conflict") setVersion(undefined);
  }
  return (
    <FormDialog
      {...dialog}
      action={version === undefined ? t("Overwrite with mine") : t("Save")}
      progress={save}
      onSubmit={() => save.mutate(undefined, { onError })}
    >
      {!former && <Field required label={t("Name")} value={name} onValue={setName} />}
      {children}
    </FormDialog>
  );
}
