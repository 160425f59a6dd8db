import type { ReactNode } from "react";
import { t } from "../language/text.ts";
import { ChoiceField } from "../ui/choice-field.tsx";
import { Choice } from "../ui/choice-list.tsx";
import { EditableRows } from "../ui/editable-rows.tsx";
import { Field } from "../ui/field.tsx";
import { type Entry, entryOf, type Member } from "./arguments.ts";

function ArgumentField(props: Member & { entry: Entry; onEntry(entry: Entry): void }): ReactNode {
  const { name, control, isRequired, entry, onEntry } = props;
  const { text = "", parts = [] } = entry;
  const label = isRequired ? name : t("{label} (optional)", { label: name });
  const hint = control.description ?? "";
  const typing = { label, hint, value: text, onValue: (next: string) => onEntry({ text: next }) };
  switch (control.kind) {
    case "text":
      return <Field {...typing} multiline="code" />;
    case "number":
    case "integer":
      // A phone's number pad has no minus sign.
      return <Field {...typing} inputMode={(control.minimum ?? -1) >= 0 ? "decimal" : "text"} />;
    case "json":
      return <Field {...typing} multiline="code" placeholder="JSON" />;
    case "boolean":
      return (
        <Choice label={name} hint={hint} checked={text === "true"} onChange={(on) => onEntry({ text: `${on}` })} />
      );
    case "choice": {
      const options = control.options.map((option) => {
        const value = JSON.stringify(option);
        return { value, name: typeof option === "string" ? option : value };
      });
      return <ChoiceField {...typing} options={[{ value: "", name: t("Not set") }, ...options]} />;
    }
    case "list":
      return (
        <EditableRows
          legend={label}
          hint={hint}
          add={t("Add to {name}", { name })}
          remove={(number) => t("Remove {name}", { name: `${name} ${number}` })}
          rows={parts}
          blank={entryOf(control.item)}
          onChange={(rows) => onEntry({ parts: rows })}
        >
          {(row, number, replace) => (
            <div className="min-w-0 flex-1 border-l pl-3">
              <ArgumentField
                isRequired
                name={`${name} ${number}`}
                control={control.item}
                entry={row}
                onEntry={replace}
              />
            </div>
          )}
        </EditableRows>
      );
    case "group":
      return (
        <fieldset className="min-w-0">
          <legend className="font-medium">{label}</legend>
          <p className="text-xs text-soft">{hint}</p>
          <div className="mt-1.5 flex flex-col gap-3 border-l pl-3">
            <ArgumentFields members={control.members} entries={parts} onEntries={(next) => onEntry({ parts: next })} />
          </div>
        </fieldset>
      );
  }
}

type FieldsProps = { members: Member[]; entries: Entry[]; onEntries(entries: Entry[]): void };

export function ArgumentFields({ members, entries, onEntries }: FieldsProps): ReactNode {
  return members.map((member, index) => (
    <ArgumentField
      key={member.name}
      {...member}
      entry={entries[index] ?? {}}
      onEntry={(entry) => onEntries(entries.with(index, entry))}
    />
  ));
}
