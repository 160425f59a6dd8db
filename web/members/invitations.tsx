import { Mail } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Role } from "../../protocol/access.ts";
import { limits } from "../../protocol/limits.ts";
import type { Invitation } from "../../protocol/members.ts";
import { isLoopback } from "../../protocol/start-command.ts";
import { Section } from "../frame/page.tsx";
import { rich } from "../language/rich.tsx";
import { t } from "../language/text.ts";
import { ROLE_NAMES } from "../session/teams.ts";
import { ChangeDialog, RemovalButton } from "../settings/change-dialog.tsx";
import { Row, Rows } from "../settings/rows.tsx";
import { wholeNumber } from "../settings/whole-number.ts";
import { client } from "../sync/client.ts";
import { useRead } from "../sync/queries.ts";
import { useSession, useTeam } from "../sync/session.ts";
import { Caution } from "../ui/caution.tsx";
import { CopyField } from "../ui/copy-field.tsx";
import { Field } from "../ui/field.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { Badge } from "../ui/status.tsx";
import { dateAndTime } from "../ui/time.tsx";
import { RoleChoice } from "./role-choice.tsx";

const LIST = "GET /teams/:team/invitations";

function NewLink({ url, expiresAt }: { url: string; expiresAt: number }): ReactNode {
  return (
    <>
      <CopyField label={t("Invitation link")} value={url} />
      <p className="text-soft">
        {t("Copy it now: it is shown only this once.")}{" "}
        {t("Whoever has it can join, until {time}.", { time: dateAndTime(expiresAt) })}
      </p>
      {isLoopback(url) && (
        <Caution>
          {rich("This address works only on this computer. For another, start Slipway with {option}.", {
            option: <code className="whitespace-nowrap">--host 0.0.0.0</code>,
          })}
        </Caution>
      )}
    </>
  );
}

export function InviteDialog({ onClose }: { onClose(): void }): ReactNode {
  const { team } = useSession();
  const [note, setNote] = useState("");
  const [role, setRole] = useState<Role>("member");
  const [uses, setUses] = useState("1");
  const usesLabel = t("Number of people");
  return (
    <ChangeDialog
      title={t("Invite to {team}", { team: team.name })}
      action={t("Make a link")}
      send={(signal) => {
        const body = { role, note: note.trim() || undefined, uses: wholeNumber(uses, usesLabel, 1, limits.members) };
        return client.call("POST /teams/:team/invitations", { team: team.id, body, signal });
      }}
      stale={[LIST]}
      outcome={(invitation) => <NewLink {...invitation} />}
      onClose={onClose}
    >
      <Field
        label={t("Whom it is for")}
        hint={t("Optional. A note for the list of invitations; nothing is sent.")}
        value={note}
        onValue={setNote}
      />
      <RoleChoice highest={team.role} value={role} onValue={setRole} />
      <Field label={usesLabel} inputMode="numeric" className="max-w-28" value={uses} onValue={setUses} />
    </ChangeDialog>
  );
}

function InvitationRow({ id, note, role, uses, createdBy, expiresAt }: Invitation): ReactNode {
  const team = useTeam();
  const detail = [
    t("From {name}", { name: createdBy.name }),
    t("{count} use left|{count} uses left", { count: uses }),
    t("expires {time}", { time: dateAndTime(expiresAt) }),
  ];
  const withdrawal = (
    <RemovalButton
      title={t("Withdraw this invitation?")}
      action={t("Withdraw")}
      send={(signal) => client.call("DELETE /teams/:team/invitations/:invitation", { team, invitation: id, signal })}
      stale={[LIST]}
    >
      {t("Its link stops working. Those who have joined by it stay.")}
    </RemovalButton>
  );
  return (
    <Row
      icon={Mail}
      name={note ?? t("Invitation link")}
      badge={<Badge>{ROLE_NAMES[role]}</Badge>}
      detail={detail.join(" · ")}
      controls={withdrawal}
    />
  );
}

export function Invitations(): ReactNode {
  const query = useRead(LIST, { team: useTeam() });
  return (
    <Section title={t("Invitations")}>
      {query.data ? (
        <Rows label={t("Invitations")} empty={t("No invitation is open.")}>
          {query.data.invitations.map((invitation) => (
            <InvitationRow key={invitation.id} {...invitation} />
          ))}
        </Rows>
      ) : (
        <Pending query={query} />
      )}
    </Section>
  );
}
