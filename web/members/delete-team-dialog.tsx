import { type ReactNode, useState } from "react";
import type { RouteName } from "../../protocol/api.ts";
import { t } from "../language/text.ts";
import { ChangeDialog } from "../settings/change-dialog.tsx";
import { Field } from "../ui/field.tsx";

export const HOST_STAYS = t("This is the operator's own team, which cannot be deleted.");

type DeleteTeamProps = {
  name: string;
  /** The edge compares what was typed with the name. */
  send(query: { name: string }, signal: AbortSignal): Promise<unknown>;
  stale: RouteName[];
  onClose(): void;
};

export function DeleteTeamDialog({ name, send, ...dialog }: DeleteTeamProps): ReactNode {
  const [typed, setTyped] = useState("");
  return (
    <ChangeDialog
      {...dialog}
      title={t("Delete the team {name}?", { name })}
      action={t("Delete the team")}
      look="danger"
      send={(signal) => send({ name: typed }, signal)}
    >
      <p>
        {t(
          "All members lose access at once. Its tasks, files, environments, keys, usage and audit log are deleted for good.",
        )}
      </p>
      <Field required label={t("Type the team's name to confirm")} value={typed} onValue={setTyped} />
    </ChangeDialog>
  );
}
