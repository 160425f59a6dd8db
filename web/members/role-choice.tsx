import type { ReactNode } from "react";
import { hasRole, ROLES, type Role } from "../../protocol/access.ts";
import { t } from "../language/text.ts";
import { ROLE_NAMES } from "../session/teams.ts";
import { ChoiceList } from "../ui/choice-list.tsx";

const RIGHTS: Record<Role, string> = {
  viewer: t("Reads shared tasks, and changes nothing."),
  member: t("Starts tasks, and works in shared ones."),
  admin: t("Also manages members, model connections and limits."),
  owner: t("Also appoints owners, and can export or delete the whole team."),
};

type RoleChoiceProps = { highest: Role; value: Role; onValue(role: Role): void };

export function RoleChoice({ highest, ...choice }: RoleChoiceProps): ReactNode {
  const options = ROLES.filter((role) => hasRole(highest, role)).map((value) => ({
    value,
    label: ROLE_NAMES[value],
    hint: RIGHTS[value],
  }));
  return <ChoiceList label={t("Role")} options={options} {...choice} />;
}
