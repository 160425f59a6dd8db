import { useMutation } from "@tanstack/react-query";
import { ClipboardPaste } from "lucide-react";
import { type ReactNode, useState } from "react";
import { parseDotenv } from "../../protocol/dotenv.ts";
import { t } from "../language/text.ts";
import { Button } from "../ui/button.tsx";
import { CommandRows } from "../ui/command-rows.tsx";
import { EditableRows } from "../ui/editable-rows.tsx";
import { CodeArea, Field, Input } from "../ui/field.tsx";
import { Actions } from "../ui/form.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import type { FormProps } from "./draft-form.ts";

export function CheckFields({ form, edit }: FormProps): ReactNode {
  return (
    <CommandRows
      hint={t("Commands that Slipway itself runs to judge a turn's changes.")}
      rows={form.checks}
      onChange={(checks) => edit({ checks })}
    />
  );
}

function DotenvPaste({ form, edit, onDone }: FormProps & { onDone(): void }): ReactNode {
  const [text, setText] = useState("");
  const take = useMutation({
    async mutationFn() {
      const pasted = parseDotenv(text);
      const kept = form.variables.filter(({ name }) => !Object.hasOwn(pasted, name.trim()));
      edit({ variables: [...kept, ...Object.entries(pasted).map(([name, value]) => ({ name, value }))] });
    },
    onSuccess: onDone,
  });
  return (
    <div className="flex flex-col gap-2">
      <Field
        label={t("The .env file")}
        multiline="code"
        className="min-h-20"
        placeholder="NAME=value"
        value={text}
        onValue={setText}
      />
      <ErrorNote error={take.error} />
      <Actions>
        <Button onClick={() => take.mutate()}>{t("Add these variables")}</Button>
        <Button look="quiet" onClick={onDone}>
          {t("Cancel")}
        </Button>
      </Actions>
    </div>
  );
}

export function VariableFields({ form, edit }: FormProps): ReactNode {
  const [isPasting, setPasting] = useState(false);
  return (
    <>
      <EditableRows
        add={t("Add a variable")}
        remove={(number) => t("Remove variable {number}", { number })}
        legend={t("Variables")}
        hint={t("For setup, tasks and checks. The agent can read them, so keep secrets out.")}
        rows={form.variables}
        blank={{ name: "", value: "" }}
        onChange={(variables) => edit({ variables })}
        actions={
          <Button icon={ClipboardPaste} aria-expanded={isPasting} onClick={() => setPasting(!isPasting)}>
            {t("Paste a .env file")}
          </Button>
        }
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
      </EditableRows>
      {isPasting && <DotenvPaste form={form} edit={edit} onDone={() => setPasting(false)} />}
    </>
  );
}
