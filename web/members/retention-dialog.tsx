import { type ReactNode, useState } from "react";
import { DAY } from "../../protocol/limits.ts";
import type { Team } from "../../protocol/members.ts";
import { t } from "../language/text.ts";
import { ChangeDialog } from "../settings/change-dialog.tsx";
import { wholeNumber } from "../settings/whole-number.ts";
import { client } from "../sync/client.ts";
import { Caution } from "../ui/caution.tsx";
import { Field } from "../ui/field.tsx";
import { dateAndTime } from "../ui/time.tsx";

const LONGEST_DAYS = 3650;

export function RetentionDialog({ team, onClose }: { team: Team; onClose(): void }): ReactNode {
  const [typed, setTyped] = useState(String(team.retentionDays ?? ""));
  const label = t("Days without activity");
  const days = Number(typed.normalize("NFKC"));
  const deletes = days >= 1 && days <= LONGEST_DAYS;
  return (
    <ChangeDialog
      title={t("How long tasks are kept")}
      action={deletes ? t("Save and delete older tasks") : t("Save")}
      look={deletes ? "danger" : "primary"}
      send={(signal) => {
        const retentionDays = typed.trim() === "" ? null : wholeNumber(typed, label, 1, LONGEST_DAYS);
        return client.call("PATCH /teams/:team", { team: team.id, body: { retentionDays }, signal });
      }}
      stale={["GET /teams/:team"]}
      onClose={onClose}
    >
      <Field
        label={label}
        hint={t("Leave it empty to keep every task.")}
        inputMode="numeric"
        className="max-w-28"
        value={typed}
        onValue={setTyped}
      />
      {deletes && (
        <Caution>
          {t(
            "Every task that has been idle since before {time} is deleted now, with its files, and others as they reach that age. That includes archived tasks and members' private ones, and cannot be undone.",
            { time: dateAndTime(Date.now() - days * DAY) },
          )}
        </Caution>
      )}
    </ChangeDialog>
  );
}
