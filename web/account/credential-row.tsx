import { Globe, KeyRound, type LucideIcon, Server, SquareTerminal } from "lucide-react";
import type { ReactNode } from "react";
import type { Credential } from "../../protocol/accounts.ts";
import type { RouteName } from "../../protocol/api.ts";
import { rich } from "../language/rich.tsx";
import { t } from "../language/text.ts";
import { RemovalButton } from "../settings/change-dialog.tsx";
import { Row } from "../settings/rows.tsx";
import { Badge } from "../ui/status.tsx";
import { Ago, dateAndTime } from "../ui/time.tsx";
import { SCOPE_OPTIONS } from "./token-dialog.tsx";

const SIGNED_OUT = t("It is signed out at once, and its open terminals close.");

const KINDS: Record<Credential["kind"], { icon: LucideIcon; name: string; loss: string }> = {
  session: { icon: Globe, name: t("Browser @device"), loss: SIGNED_OUT },
  login: { icon: SquareTerminal, name: t("Command line"), loss: SIGNED_OUT },
  install: {
    icon: Server,
    name: t("The install's own command line"),
    loss: t("It can only be replaced, with slipway up --rotate-keys."),
  },
  token: { icon: KeyRound, name: t("API token"), loss: t("Whatever uses it is refused from now on.") },
};

type CredentialRowProps = {
  credential: Credential;
  /** The name of a token's team, where that does not go without saying. */
  team?: string | undefined;
  revoke(signal: AbortSignal): Promise<unknown>;
  stale: RouteName[];
};

export function CredentialRow({ credential, team, revoke, stale }: CredentialRowProps): ReactNode {
  const { kind, name, scope, current, createdAt, usedAt, expiresAt } = credential;
  const { icon, name: kindName, loss } = KINDS[kind];
  const scopeName = SCOPE_OPTIONS.find(({ value }) => value === scope)?.label;
  const detail = (
    <>
      {team ?? kindName} · {rich("added {when}", { when: <Ago time={createdAt} /> })} ·{" "}
      {usedAt === null ? t("not used yet") : rich("used {when}", { when: <Ago time={usedAt} /> })}
      {kind === "token" && expiresAt !== null && ` · ${t("expires {time}", { time: dateAndTime(expiresAt) })}`}
    </>
  );
  const badge = current ? t("This device") : scopeName;
  const revocation = (
    <RemovalButton
      title={t("Revoke {name}?", { name })}
      action={t("Revoke")}
      refusal={kind === "install" ? loss : undefined}
      send={revoke}
      stale={stale}
    >
      {loss}
    </RemovalButton>
  );
  return (
    <Row
      icon={icon}
      name={name}
      badge={badge && <Badge>{badge}</Badge>}
      detail={detail}
      controls={!current && revocation}
    />
  );
}
