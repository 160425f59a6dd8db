import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { isLoopback } from "../../protocol/start-command.ts";
import { rich } from "../language/rich.tsx";
import { t } from "../language/text.ts";
import { rememberedAccount } from "../session/remembered-account.ts";
import { client } from "../sync/client.ts";
import { useSession } from "../sync/session.ts";
import { Button } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { Input } from "../ui/field.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { dateAndTime } from "../ui/time.tsx";
import { SettingRow } from "./setting-row.tsx";

const ROLES = { owner: t("owner"), admin: t("admin"), member: t("member"), viewer: t("viewer") };

export function DeviceLinkRow(): ReactNode {
  const {
    mutate,
    isPending,
    error,
    data: link,
  } = useMutation({ mutationFn: () => client.call("POST /sign-in-links", {}) });
  const control = (
    <Button busy={isPending} onClick={() => mutate()}>
      {t("Make a link")}
    </Button>
  );
  return (
    <SettingRow title={t("Another device")} description={t("A link that signs in once, as you.")} control={control}>
      <ErrorNote error={error} />
      {link && (
        <div className="flex flex-col gap-1.5">
          <div className="flex items-center gap-1.5">
            <Input
              readOnly
              aria-label={t("Sign-in link")}
              value={link.url}
              onFocus={(event) => event.target.select()}
            />
            <CopyButton text={link.url} label={t("Copy the link")} />
          </div>
          <p className="text-xs text-soft">
            {t("Valid until {time}.", { time: dateAndTime(link.expiresAt) })}
            {isLoopback(link.url) && (
              <>
                {" "}
                {rich("This address works only on this computer. For a phone, start Slipway with {option}.", {
                  option: <code>--host 0.0.0.0</code>,
                })}
              </>
            )}
          </p>
        </div>
      )}
    </SettingRow>
  );
}

export function SignOutRow(): ReactNode {
  const { account, team } = useSession();
  const signOut = useMutation({
    mutationFn: () => client.call("DELETE /session", {}),
    onSuccess() {
      rememberedAccount.set({});
      // A fresh page keeps nothing of the team in memory.
      location.assign("/");
    },
  });
  const control = (
    <Button busy={signOut.isPending} onClick={() => signOut.mutate()}>
      {t("Sign out")}
    </Button>
  );
  return (
    <SettingRow
      title={account.name}
      description={t("Signed in to {team} as {role}.", { team: team.name, role: ROLES[team.role] })}
      control={control}
    >
      <ErrorNote error={signOut.error} />
    </SettingRow>
  );
}
