import { Check, CircleUser, Plus, Users, UsersRound } from "lucide-react";
import type { ReactNode } from "react";
import { navigate } from "wouter/use-browser-location";
import { t } from "../language/text.ts";
import { useSession } from "../sync/session.ts";
import { type MenuItem, MenuPopover } from "../ui/menu.tsx";
import { NewTeamDialog } from "./new-team-dialog.tsx";
import { inTeam } from "./teams.ts";

/** The menu at its anchor, or the dialog that it leads to. */
export type Opened = HTMLElement | "new";

type TeamMenuProps = { id: string; opened: Opened; onOpen(opened?: Opened): void; onLeave?(): void };

export default function TeamMenu({ id, opened, onOpen, onLeave }: TeamMenuProps): ReactNode {
  const { account, team } = useSession();
  if (opened === "new") return <NewTeamDialog onClose={() => onOpen()} />;

  function visit(href: string): void {
    onLeave?.();
    navigate(href);
  }
  const items: MenuItem[] = [
    ...account.teams.map((one) => ({
      label: one.name,
      icon: one.id === team.id ? Check : UsersRound,
      act: () => one.id === team.id || location.assign(inTeam(one.id)),
    })),
    {
      label: t("New team"),
      icon: Plus,
      refusal: account.mayCreateTeams ? undefined : t("Here only the operator creates teams."),
      act: () => onOpen("new"),
    },
    { label: t("Members"), icon: Users, divided: true, act: () => visit("/settings/members") },
    { label: t("Account"), icon: CircleUser, act: () => visit("/settings/account") },
  ];
  return <MenuPopover id={id} anchor={opened} items={items} onClose={() => onOpen()} />;
}
