import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useLocationProperty } from "wouter/use-browser-location";
import type { Account } from "../../protocol/accounts.ts";
import { problemOf } from "../../protocol/errors.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { withDeadline } from "../sync/commands.ts";
import { useRead } from "../sync/queries.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { Loading } from "../ui/placeholder.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { Doorstep } from "./doorstep.tsx";
import { SignedInAs } from "./sign-out.tsx";
import { inTeam, ROLE_NAMES } from "./teams.ts";
import { WaysIn } from "./ways-in.tsx";

function Accept({ account, invitation }: { account: Account; invitation: string }): ReactNode {
  const joining = useMutation({
    mutationFn: () => withDeadline((signal) => client.call("POST /account/teams", { body: { invitation }, signal })),
    onSuccess: ({ team }) => location.replace(inTeam(team)),
  });
  return (
    <>
      <ErrorNote error={joining.error} />
      <Button look="primary" busy={joining.isPending || joining.isSuccess} onClick={() => joining.mutate()}>
        {t("Join the team")}
      </Button>
      <SignedInAs account={account} />
    </>
  );
}

/** `/join#CODE`. The code stays in the address, so that the page outlasts a reload and a visit to a provider. */
export function Join({ account }: { account: Account | null }): ReactNode {
  const code = useLocationProperty(() => location.hash.slice(1));
  const { data, error, refetch } = useRead("POST /invitations/preview", { body: { code } }, { version: code });
  if (data) {
    return (
      <Doorstep title={t("Join {team}", { team: data.team })}>
        <p className="text-base text-soft">
          {t("{name} has invited you. Your role: {role}.", { name: data.invitedBy, role: ROLE_NAMES[data.role] })}
        </p>
        {account ? <Accept account={account} invitation={code} /> : <WaysIn invitation={code} />}
      </Doorstep>
    );
  }
  if (!error) {
    return (
      <Doorstep>
        <Loading />
      </Doorstep>
    );
  }
  return (
    <Doorstep title={t("This invitation cannot be opened")}>
      {code ? (
        <ErrorNote error={error} retry={problemOf(error).code === "invitation_invalid" ? undefined : refetch} />
      ) : (
        <p className="text-soft">{t("The link is cut short. Copy all of it, with the part after the #.")}</p>
      )}
      <a href="/" className={buttonClass("plain")}>
        {t("Go to Slipway")}
      </a>
    </Doorstep>
  );
}
