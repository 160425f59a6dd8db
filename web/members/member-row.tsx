import { Bot, ShieldCheck, User, UserMinus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { hasRole } from "../../protocol/access.ts";
import type { Member } from "../../protocol/members.ts";
import { t } from "../language/text.ts";
import { ROLE_NAMES } from "../session/teams.ts";
import { ChangeDialog } from "../settings/change-dialog.tsx";
import { Row } from "../settings/rows.tsx";
import { client } from "../sync/client.ts";
import { useSession } from "../sync/session.ts";
import { Caution } from "../ui/caution.tsx";
import { Menu, type MenuItem } from "../ui/menu.tsx";
import { Badge } from "../ui/status.tsx";
import { RoleChoice } from "./role-choice.tsx";

type DialogProps = { member: Member; onClose(): void };

function RoleDialog({ member, onClose }: DialogProps): ReactNode {
  const { account, team } = useSession();
  const [role, setRole] = useState(member.role);
  return (
    <ChangeDialog
      title={t("Role of {name}", { name: member.name })}
      action={t("Save")}
      send={(signal) =>
        client.call("PATCH /teams/:team/members/:person", { team: team.id, person: member.id, body: { role }, signal })
      }
      stale={["GET /teams/:team/members", "GET /account"]}
      onClose={onClose}
    >
      <RoleChoice highest={member.service ? "admin" : team.role} value={role} onValue={setRole} />
      {member.id === account.id && role !== member.role && (
        <Caution>{t("You cannot take your present role back yourself.")}</Caution>
      )}
    </ChangeDialog>
  );
}

function RemoveDialog({ member: { id, name, service }, onClose }: DialogProps): ReactNode {
  const { team } = useSession();
  return (
    <ChangeDialog
      title={t("Remove {name}?", { name })}
      action={t("Remove")}
      look="danger"
      send={(signal) => client.call("DELETE /teams/:team/members/:person", { team: team.id, person: id, signal })}
      stale={["GET /teams/:team/members", "GET /account"]}
      onClose={onClose}
    >
      <p>
        {service
          ? t("Its tokens and its running turns stop at once. Its shared tasks stay.")
          : t(
              "They lose access at once: their terminals close, their turns stop, and their tokens and model connections here are deleted. Their shared tasks stay.",
            )}
      </p>
    </ChangeDialog>
  );
}

const DIALOGS = { role: RoleDialog, remove: RemoveDialog };

export function MemberRow({ member, children }: { member: Member; children?: ReactNode }): ReactNode {
  const { account, team } = useSession();
  const [dialog, setDialog] = useState<keyof typeof DIALOGS>();
  const OpenDialog = dialog && DIALOGS[dialog];
  const { id, name, role, email, service } = member;
  const isSelf = id === account.id;
  const refusal = hasRole(team.role, role) ? undefined : t("Only an owner may do this to an owner.");
  const menu: MenuItem[] = [
    { label: t("Change the role"), icon: ShieldCheck, refusal, act: () => setDialog("role") },
    {
      label: t("Remove"),
      icon: UserMinus,
      refusal: isSelf ? t("You can leave the team under Account.") : refusal,
      divided: true,
      act: () => setDialog("remove"),
    },
  ];
  const controls = (
    <div className="flex shrink-0 items-center gap-1">
      <span className="pr-2 text-soft">{ROLE_NAMES[role]}</span>
      {hasRole(team.role, "admin") && <Menu label={t("Actions for {name}", { name })} items={menu} />}
    </div>
  );
  return (
    <Row
      icon={service ? Bot : User}
      name={name}
      badge={isSelf && <Badge>{t("You")}</Badge>}
      detail={email}
      controls={controls}
    >
      {children}
      {OpenDialog && <OpenDialog member={member} onClose={() => setDialog(undefined)} />}
    </Row>
  );
}
