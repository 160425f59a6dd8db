import type { ReactNode } from "react";
import { t } from "../language/text.ts";
import { EditableRows } from "./editable-rows.tsx";
import { CodeArea } from "./field.tsx";

/** The checks of an environment or a task. */
export function CommandRows(props: { hint: string; rows: string[]; onChange(rows: string[]): void }): ReactNode {
  return (
    <EditableRows
      {...props}
      add={t("Add a check")}
      remove={(number) => t("Remove check {number}", { number })}
      legend={t("Checks")}
      blank=""
    >
      {(check, number, replace) => (
        <CodeArea
          aria-label={t("Check {number}", { number })}
          placeholder="npm test"
          value={check}
          onChange={(event) => replace(event.target.value)}
        />
      )}
    </EditableRows>
  );
}
