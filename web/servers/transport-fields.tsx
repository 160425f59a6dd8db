import type { ReactNode } from "react";
import { t } from "../language/text.ts";
import { EditableRows } from "../ui/editable-rows.tsx";
import { Field, Input } from "../ui/field.tsx";
import type { FormProps, Pair } from "./server-form.ts";

const reference = `\${NAME}`;

type PairsProps = {
  legend: string;
  hint: string;
  add: string;
  nameOf(number: number): string;
  rows: Pair[];
  onChange(rows: Pair[]): void;
};

function Pairs({ nameOf, ...rows }: PairsProps): ReactNode {
  return (
    <EditableRows<Pair> {...rows} blank={["", ""]} remove={(number) => t("Remove {name}", { name: nameOf(number) })}>
      {([name, value], number, replace) => (
        <>
          <Input
            aria-label={nameOf(number)}
            placeholder={t("Name")}
            className="max-w-36"
            value={name}
            onChange={(event) => replace([event.target.value, value])}
          />
          <Input
            aria-label={t("{name}: its value", { name: nameOf(number) })}
            placeholder={t("Value")}
            value={value}
            onChange={(event) => replace([name, event.target.value])}
          />
        </>
      )}
    </EditableRows>
  );
}

export function StdioFields({ form, edit }: FormProps): ReactNode {
  const nameOf = (number: number): string => t("Argument {number}", { number });
  return (
    <>
      <Field
        required
        label={t("Command")}
        hint={t("The program alone. It runs in each task's sandbox.")}
        placeholder="npx"
        value={form.command}
        onValue={(command) => edit({ command })}
      />
      <EditableRows
        legend={t("Arguments")}
        hint={t("One in each field, without quotes.")}
        add={t("Add an argument")}
        remove={(number) => t("Remove {name}", { name: nameOf(number) })}
        rows={form.args}
        blank=""
        onChange={(args) => edit({ args })}
      >
        {(argument, number, replace) => (
          <Input aria-label={nameOf(number)} value={argument} onChange={(event) => replace(event.target.value)} />
        )}
      </EditableRows>
      <Pairs
        legend={t("Variables")}
        hint={t("Here and in arguments, {reference} stands for a variable or a network secret.", { reference })}
        add={t("Add a variable")}
        nameOf={(number) => t("Variable {number}", { number })}
        rows={form.env}
        onChange={(env) => edit({ env })}
      />
      <Field
        label={t("Folder")}
        hint={t("Where it runs. Empty means the task's working directory.")}
        value={form.cwd}
        onValue={(cwd) => edit({ cwd })}
      />
    </>
  );
}

export function HttpFields({ form, edit }: FormProps): ReactNode {
  return (
    <>
      <Field
        required
        label={t("Server's URL")}
        hint={t("Tasks reach it through Slipway's proxy. If it uses OAuth, authorise it once it is saved.")}
        inputMode="url"
        placeholder="https://example.com/mcp"
        value={form.url}
        onValue={(url) => edit({ url })}
      />
      <Pairs
        legend={t("Headers")}
        hint={t("{reference} stands for a variable or a network secret. A key that you write out moves to the vault.", {
          reference,
        })}
        add={t("Add a header")}
        nameOf={(number) => t("Header {number}", { number })}
        rows={form.headers}
        onChange={(headers) => edit({ headers })}
      />
    </>
  );
}
