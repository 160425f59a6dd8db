import { useMutation } from "@tanstack/react-query";
import { Fragment, type ReactNode, useState } from "react";
import type { ModelConnection } from "../../protocol/models.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { useTeam } from "../sync/session.ts";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { Actions } from "../ui/form.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { StatusText } from "../ui/status.tsx";
import { Switch } from "../ui/switch.tsx";
import { ChatGptPlan } from "./chatgpt-plan.tsx";
import { pathOf, refreshConnections, testConnection, useMayChange } from "./connection.ts";
import { FIELDS, KIND_NAMES } from "./kinds.ts";

type Props = { connection: ModelConnection };

function factsOf({ kind, baseUrl, model, keyEnding, account }: ModelConnection): [name: string, value: string][] {
  const provider: [string, string] = [t("Model provider"), KIND_NAMES[kind]];
  if (kind === "chatgpt") return account ? [provider, [t("ChatGPT account"), account]] : [provider];
  return [
    provider,
    [FIELDS[kind].address.label, baseUrl],
    [FIELDS[kind].model.label, model ?? t("Codex's default")],
    [t("API key"), `••••••••${keyEnding}`],
  ];
}

function SharedTasksSwitch({ connection: { slot, inSharedTasks } }: Props): ReactNode {
  const team = useTeam();
  const change = useMutation({
    mutationFn: (body: { inSharedTasks: boolean }) =>
      client.call("PATCH /teams/:team/personal-connections/:slot", { team, slot, body }),
    onSuccess: refreshConnections,
  });
  return (
    <>
      <Switch
        label={t("Also pay for my turns in shared tasks")}
        hint={t("Colleagues can run commands in a shared sandbox during your turn, and so use the model at your cost.")}
        busy={change.isPending}
        checked={inSharedTasks}
        onChange={(checked) => change.mutate({ inSharedTasks: checked })}
      />
      <ErrorNote error={change.error} />
    </>
  );
}

function consequenceOf({ slot, personal }: ModelConnection): string {
  if (slot !== "codex") return t("Its key is erased. Tasks are not affected.");
  return personal
    ? t("Its key is erased. Your turns then use the team's connection, and fail if there is none.")
    : t("Its key is erased. Turns that depend on it fail, running ones too, until there is a new connection.");
}

function DeleteDialog({ connection, onClose }: Props & { onClose(): void }): ReactNode {
  const team = useTeam();
  const { personal, slot } = connection;
  const remove = useMutation({
    mutationFn: () => client.call(`DELETE ${pathOf(personal)}/:slot`, { team, slot }),
    onSuccess: refreshConnections,
  });
  return (
    <ConfirmDialog
      title={t("Delete this connection?")}
      action={t("Delete")}
      progress={remove}
      onConfirm={() => remove.mutate()}
      onClose={onClose}
    >
      {consequenceOf(connection)}
    </ConfirmDialog>
  );
}

function Controls({ connection, onReplace }: Props & { onReplace(): void }): ReactNode {
  const team = useTeam();
  const { personal, slot, signedOut } = connection;
  const [deleting, setDeleting] = useState(false);
  const test = useMutation({ mutationFn: () => testConnection(team, personal, { slot }), onError: refreshConnections });
  const works = test.isSuccess && !signedOut;
  return (
    <>
      {!signedOut && <ErrorNote error={test.error} />}
      <Actions remark={works && <StatusText tone="good" label={t("The connection works.")} />}>
        {!signedOut && (
          <Button busy={test.isPending} onClick={() => test.mutate()}>
            {t("Test")}
          </Button>
        )}
        <Button look={signedOut ? "primary" : "plain"} onClick={onReplace}>
          {signedOut ? t("Sign in again") : t("Replace @connection")}
        </Button>
        <Button look="quiet" onClick={() => setDeleting(true)}>
          {t("Delete")}
        </Button>
      </Actions>
      {deleting && <DeleteDialog connection={connection} onClose={() => setDeleting(false)} />}
    </>
  );
}

export function SavedConnection({ connection, onReplace }: Props & { onReplace(): void }): ReactNode {
  const { kind, slot, personal, signedOut } = connection;
  const mayChange = useMayChange(personal);
  return (
    <div className="flex flex-col gap-4">
      <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-6 gap-y-1.5">
        {factsOf(connection).map(([name, value]) => (
          <Fragment key={name}>
            <dt className="text-soft">{name}</dt>
            <dd className="wrap-anywhere">{value}</dd>
          </Fragment>
        ))}
      </dl>
      {signedOut && (
        <p role="status" className="flex font-medium">
          <StatusText tone="bad" label={t("ChatGPT has ended this sign-in. Turns that depend on it fail.")} />
        </p>
      )}
      {kind === "chatgpt" && !signedOut && <ChatGptPlan personal={personal} />}
      {personal && slot === "codex" && <SharedTasksSwitch connection={connection} />}
      {mayChange && <Controls connection={connection} onReplace={onReplace} />}
    </div>
  );
}
