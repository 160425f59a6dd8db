import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { EnrolmentToken, Pool, Runner } from "../../protocol/runners.ts";
import { isLoopback, startCommand } from "../../protocol/start-command.ts";
import { rich } from "../language/rich.tsx";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { withDeadline } from "../sync/commands.ts";
import { useTeam } from "../sync/session.ts";
import { Button } from "../ui/button.tsx";
import { Choice } from "../ui/choice-list.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { ConfirmDialog, Dialog, FormDialog } from "../ui/dialog.tsx";
import { ProblemNote } from "../ui/problem.tsx";
import { type Status, StatusText } from "../ui/status.tsx";
import { dateAndTime } from "../ui/time.tsx";

type Props = { pool: Pool; onClose(): void };

export const ADD_TITLES: Record<Pool, string> = { team: t("Add a runner"), shared: t("Add a shared runner") };

function statusOfNewcomer({ name, status, connected }: Runner): Status {
  if (status === "refused") return { tone: "bad", label: t("{name} was refused.", { name }) };
  if (connected) return { tone: "good", label: t("{name} has connected.", { name }) };
  return { tone: "active", label: t("{name} has enrolled, and is not connected.", { name }) };
}

type CommandProps = Props & { token: EnrolmentToken; isEmbedded: boolean; newcomers: Runner[] };

function CommandDialog({ pool, token, isEmbedded, newcomers, onClose }: CommandProps): ReactNode {
  const command = startCommand(token) + (isEmbedded ? " --launcher embedded" : "");
  return (
    <Dialog title={ADD_TITLES[pool]} onClose={onClose}>
      <p>
        {isEmbedded
          ? t("Run this on the new machine, where Slipway is installed.")
          : t("Run this as root on the new machine, where Slipway and runc are installed.")}
      </p>
      <div className="flex items-start gap-1 rounded-lg border bg-sunken p-1.5 pl-3">
        <code className="min-w-0 flex-1 py-1.5 text-xs wrap-anywhere select-all">{command}</code>
        <CopyButton text={command} label={t("Copy the command")} />
      </div>
      <p className="text-xs text-soft">
        {token.expiresAt === null
          ? t("The token is shown only now. It works until it is withdrawn or replaced.")
          : t("The token is shown only now. It works until {time}.", { time: dateAndTime(token.expiresAt) })}
      </p>
      {isLoopback(token.url) && (
        <p className="text-xs text-soft">
          {rich("This address works only on this computer. For another, start Slipway with {option}.", {
            option: <code className="whitespace-nowrap">--host 0.0.0.0</code>,
          })}
        </p>
      )}
      <div role="status" className="flex flex-col gap-2 wrap-anywhere">
        {newcomers.length === 0 && <StatusText tone="active" label={t("Waiting for it to connect.")} />}
        {newcomers.map((runner) => (
          <div key={runner.id} className="flex flex-col gap-2">
            <StatusText {...statusOfNewcomer(runner)} />
            {runner.problem && <ProblemNote problem={runner.problem} />}
          </div>
        ))}
      </div>
      <Button className="self-end" look={newcomers.length > 0 ? "primary" : "plain"} onClick={onClose}>
        {newcomers.length > 0 ? t("Done") : t("Close")}
      </Button>
    </Dialog>
  );
}

/** `runners` are the pool's, kept live. */
export function AddRunnerDialog({ pool, runners, onClose }: Props & { runners: Runner[] }): ReactNode {
  const team = useTeam();
  const [known] = useState(new Set(runners.map(({ id }) => id)));
  const [reusable, setReusable] = useState(false);
  const [isEmbedded, setEmbedded] = useState(false);
  const making = useMutation({
    mutationFn: () =>
      withDeadline((signal) =>
        client.call("POST /teams/:team/enrolment-tokens", { team, body: { pool, reusable }, signal }),
      ),
  });
  if (making.data) {
    const newcomers = runners.filter(({ id }) => !known.has(id));
    return <CommandDialog {...{ pool, isEmbedded, newcomers, onClose }} token={making.data} />;
  }
  return (
    <FormDialog
      title={ADD_TITLES[pool]}
      action={t("Make the command")}
      progress={making}
      onSubmit={() => making.mutate()}
      onClose={onClose}
    >
      <p>{t("One command makes a Linux machine a runner. It dials out, and needs no open port.")}</p>
      {pool === "team" && (
        <Choice
          label={t("Without root or runc")}
          hint={t("The embedded launcher has no images and no limits. Tasks use the machine's own tools.")}
          checked={isEmbedded}
          onChange={setEmbedded}
        />
      )}
      <Choice
        label={t("For any number of machines")}
        hint={t("Such as in a cluster. This token replaces the last one of its kind.")}
        checked={reusable}
        onChange={setReusable}
      />
    </FormDialog>
  );
}

export function WithdrawDialog({ pool, onWithdrawn, onClose }: Props & { onWithdrawn(): void }): ReactNode {
  const team = useTeam();
  const withdrawing = useMutation({
    mutationFn: () =>
      withDeadline((signal) => client.call("DELETE /teams/:team/enrolment-tokens", { team, query: { pool }, signal })),
    onSuccess: onWithdrawn,
  });
  return (
    <ConfirmDialog
      title={t("Withdraw the enrolment tokens?")}
      action={t("Withdraw")}
      progress={withdrawing}
      onConfirm={() => withdrawing.mutate()}
      onClose={onClose}
    >
      {t("No command that was made for this pool will enrol another runner. Runners that have enrolled stay.")}
    </ConfirmDialog>
  );
}
