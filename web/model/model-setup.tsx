import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { ModelConnection } from "../../protocol/models.ts";
import { t } from "../language/text.ts";
import { useTeam } from "../sync/session.ts";
import { Button } from "../ui/button.tsx";
import { Actions } from "../ui/form.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { StatusText } from "../ui/status.tsx";
import { testConnection } from "./connection.ts";
import { ConnectionForm } from "./connection-form.tsx";

function SavedConnection({ connection, onChange }: { connection: ModelConnection; onChange(): void }): ReactNode {
  const team = useTeam();
  const test = useMutation({ mutationFn: () => testConnection(team) });
  return (
    <div className="flex flex-col gap-4">
      <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-6 gap-y-1.5 wrap-anywhere [&_dt]:text-soft">
        <dt>{t("Base URL")}</dt>
        <dd>{connection.baseUrl}</dd>
        <dt>{t("Model")}</dt>
        <dd>{connection.model ?? t("Codex's default")}</dd>
        <dt>{t("API key")}</dt>
        <dd>••••••••{connection.keyEnding}</dd>
      </dl>
      <ErrorNote error={test.error} />
      <Actions remark={test.isSuccess && <StatusText tone="good" label={t("The connection works.")} />}>
        <Button busy={test.isPending} onClick={() => test.mutate()}>
          {t("Test")}
        </Button>
        <Button onClick={onChange}>{t("Change")}</Button>
      </Actions>
    </div>
  );
}

export function ModelSetup({ connection }: { connection: ModelConnection | null }): ReactNode {
  const [changing, setChanging] = useState(false);
  if (connection && !changing) return <SavedConnection connection={connection} onChange={() => setChanging(true)} />;
  return <ConnectionForm saved={connection} onClose={() => setChanging(false)} />;
}
