import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { limits } from "../../protocol/limits.ts";
import { t } from "../language/text.ts";
import { Button } from "../ui/button.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { CodeArea, Field, Input } from "../ui/field.tsx";
import type { DraftForm } from "./draft-form.ts";
import { PlacementFields } from "./placement-fields.tsx";

type RowsProps<Row> = {
  add: string;
  remove(number: number): string;
  legend: string;
  hint: string;
  rows: Row[];
  blank: Row;
  onChange(rows: Row[]): void;
  children(row: Row, number: number, replace: (row: Row) => void): ReactNode;
};

function Rows<Row>({ add, remove, legend, hint, rows, blank, onChange, children }: RowsProps<Row>): ReactNode {
  return (
    <fieldset className="flex min-w-0 flex-col items-start gap-1.5">
      <legend className="font-medium">{legend}</legend>
      <p className="text-xs text-soft">{hint}</p>
      {rows.map((row, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row has no identity but its place
        <div key={index} className="flex w-full items-start gap-1.5">
          {children(row, index + 1, (next) => onChange(rows.with(index, next)))}
          <Button look="quiet" icon={X} label={remove(index + 1)} onClick={() => onChange(rows.toSpliced(index, 1))} />
        </div>
      ))}
      <Button icon={Plus} onClick={() => onChange([...rows, blank])}>
        {add}
      </Button>
    </fieldset>
  );
}

type DraftFieldsProps = {
  form: DraftForm;
  edit(change: Partial<DraftForm>): void;
  /** Shown between the repository and the setup script. */
  children?: ReactNode;
};

function FoldedFields({ form, edit }: DraftFieldsProps): ReactNode {
  return (
    <div className="mt-2 flex flex-col gap-5">
      <Rows
        add={t("Add a check")}
        remove={(number) => t("Remove check {number}", { number })}
        legend={t("Checks")}
        hint={t("Commands that Slipway itself runs to judge a turn's changes.")}
        rows={form.checks}
        blank=""
        onChange={(checks) => edit({ checks })}
      >
        {(check, number, replace) => (
          <CodeArea
            aria-label={t("Check {number}", { number })}
            placeholder="npm test"
            value={check}
            onChange={(event) => replace(event.target.value)}
          />
        )}
      </Rows>
      <Rows
        add={t("Add a variable")}
        remove={(number) => t("Remove variable {number}", { number })}
        legend={t("Variables")}
        hint={t("For setup, tasks and checks. The agent can read them, so keep secrets out.")}
        rows={form.variables}
        blank={{ name: "", value: "" }}
        onChange={(variables) => edit({ variables })}
      >
        {({ name, value }, number, replace) => (
          <>
            <Input
              aria-label={t("Name of variable {number}", { number })}
              placeholder="NAME"
              className="font-mono text-xs"
              value={name}
              onChange={(event) => replace({ name: event.target.value, value })}
            />
            <CodeArea
              aria-label={t("Value of variable {number}", { number })}
              placeholder={t("value")}
              value={value}
              onChange={(event) => replace({ name, value: event.target.value })}
            />
          </>
        )}
      </Rows>
      <Field
        label={t("Allowed hosts")}
        hint={t("One HOST or HOST:PORT a line. Tasks reach only these; setup, any public host.")}
        multiline="code"
        placeholder="packages.example.com"
        className="min-h-14"
        value={form.hosts}
        onValue={(text) => edit({ hosts: text })}
      />
      <Field
        label={t("Turn time limit")}
        hint={t("In minutes. A turn that works for longer is ended; waiting for a person does not count.")}
        inputMode="decimal"
        placeholder={String(limits.defaultTurnSeconds / 60)}
        className="max-w-28"
        value={form.turnMinutes}
        onValue={(text) => edit({ turnMinutes: text })}
      />
    </div>
  );
}

export function DraftFields({ form, edit, children }: DraftFieldsProps): ReactNode {
  const isUsed = form.checks.length > 0 || form.variables.length > 0 || form.hosts !== "" || form.turnMinutes !== "";
  return (
    <>
      <Field
        label={t("Git URL")}
        required
        inputMode="url"
        placeholder="https://github.com/owner/repository"
        value={form.url}
        onValue={(text) => edit({ url: text })}
      />
      {children}
      <Field
        label={t("Setup script")}
        hint={t("Bash, run once in the repository. Every task starts from what it leaves behind.")}
        multiline="code"
        placeholder="npm ci"
        className="min-h-24"
        value={form.setup}
        onValue={(text) => edit({ setup: text })}
      />
      <Disclosure summary={t("Checks, variables, hosts and time limit")} initiallyOpen={isUsed}>
        <FoldedFields form={form} edit={edit} />
      </Disclosure>
      <PlacementFields form={form} edit={edit} />
    </>
  );
}
