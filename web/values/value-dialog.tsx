import { type ReactNode, useState } from "react";
import { parseDotenv } from "../../protocol/dotenv.ts";
import type { NewValue, Value, ValueKind } from "../../protocol/vault.ts";
import { hostsIn } from "../environments/draft-form.ts";
import { t } from "../language/text.ts";
import { useChange } from "../sync/change.ts";
import { client } from "../sync/client.ts";
import { ChoiceField } from "../ui/choice-field.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { KINDS, kindsIn, PATHS, type Shelf } from "./kinds.ts";

/** A new value, many from a .env file, or a replacement for one. */
export type Editing = "new" | "dotenv" | Value;

export function ValueDialog({
  shelf,
  editing,
  onClose,
}: {
  shelf: Shelf;
  editing: Editing;
  onClose(): void;
}): ReactNode {
  const earlier = typeof editing === "object" ? editing : undefined;
  const isFile = editing === "dotenv";
  const [kind, setKind] = useState<ValueKind>(earlier?.kind ?? (isFile ? "variable" : "network"));
  const [name, setName] = useState(earlier?.name ?? "");
  const [text, setText] = useState(earlier?.value ?? "");
  const [hosts, setHosts] = useState(earlier?.hosts.join(", ") ?? "");

  function newValues(): NewValue[] {
    const pairs: [string, string][] = isFile ? Object.entries(parseDotenv(text)) : [[name.trim(), text]];
    return pairs.map(([each, value]) =>
      kind === "network" ? { kind, name: each, value, hosts: hostsIn(hosts) } : { kind, name: each, value },
    );
  }
  const { scope, ...address } = shelf;
  const save = useChange(
    (signal) => client.call(`PUT /teams/:team/${PATHS[scope]}`, { ...address, body: { values: newValues() }, signal }),
    [`GET /teams/:team/${PATHS[scope]}`],
    onClose,
  );

  const kinds = kindsIn(scope).filter((each) => !isFile || each !== "repository");
  const isOneLine = !isFile && (kind === "network" || kind === "repository");
  const title = earlier
    ? t("Replace {name}", { name })
    : isFile
      ? t("Import a .env file")
      : t("Add a variable or a secret");
  return (
    <FormDialog title={title} action={t("Save")} progress={save} onSubmit={save.mutate} onClose={onClose}>
      {earlier ? (
        <p className="text-soft">{KINDS[kind].protection}</p>
      ) : (
        <ChoiceField<ValueKind>
          label={t("Kind")}
          hint={KINDS[kind].protection}
          options={kinds.map((value) => ({ value, name: KINDS[value].name }))}
          value={kind}
          onValue={setKind}
        />
      )}
      {editing === "new" && (
        <Field
          label={kind === "repository" ? t("Host") : t("Name")}
          required
          placeholder={kind === "repository" ? "github.com" : "NPM_TOKEN"}
          value={name}
          onValue={setName}
        />
      )}
      <Field
        label={isFile ? t("The .env file") : t("Value")}
        hint={kind === "variable" ? undefined : t("Once it is saved, nobody can read it back.")}
        required={isFile || kind !== "variable"}
        {...(isOneLine ? { type: "password" } : { multiline: "code", className: isFile ? "min-h-28" : "" })}
        value={text}
        onValue={setText}
      />
      {kind === "network" && (
        <Field
          label={t("Hosts")}
          hint={t("The HTTPS hosts that get it. The environment's network has to allow them too.")}
          required
          placeholder="api.example.com"
          value={hosts}
          onValue={setHosts}
        />
      )}
    </FormDialog>
  );
}
