import { type ReactNode, useState } from "react";
import { t } from "../language/text.ts";
import { useChange } from "../sync/change.ts";
import { client, randomKey } from "../sync/client.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { inTeam } from "./teams.ts";

export function NewTeamDialog({ onClose }: { onClose(): void }): ReactNode {
  const [name, setName] = useState("");
  const [idempotencyKey] = useState(randomKey);
  const creating = useChange(
    (signal) => client.call("POST /teams", { body: { name }, idempotencyKey, signal }),
    [],
    ({ id }) => location.assign(inTeam(id)),
  );
  return (
    <FormDialog
      title={t("New team")}
      action={t("Create")}
      progress={creating}
      onSubmit={() => creating.mutate()}
      onClose={onClose}
    >
      <Field
        required
        label={t("Name")}
        hint={t("A team has its own members, environments, tasks and model connections. You will be its owner.")}
        value={name}
        onValue={setName}
      />
    </FormDialog>
  );
}
