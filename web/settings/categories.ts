import {
  Activity,
  Bot,
  Building2,
  CalendarClock,
  ChartColumn,
  CircleUser,
  Gauge,
  GitBranch,
  KeyRound,
  Link2,
  type LucideIcon,
  Plug,
  ScrollText,
  Server,
  ShieldCheck,
  SlidersHorizontal,
  SquareKanban,
  Users,
  Webhook,
} from "lucide-react";
import type { ComponentType } from "react";
import { hasRole, RULES, type Rule } from "../../protocol/access.ts";
import { deferred } from "../frame/deferred.tsx";
import { t } from "../language/text.ts";
import type { Session } from "../sync/session.ts";

export type Category = {
  /** What follows /settings/ in its address. */
  id: string;
  name: string;
  icon: LucideIcon;
  group: "you" | "team" | "deployment";
  rule: Rule;
  Content: ComponentType;
};

export const CATEGORIES: Category[] = [
  {
    id: "general",
    name: t("General"),
    icon: SlidersHorizontal,
    group: "you",
    rule: RULES.signedIn,
    Content: deferred(() => import("./general-section.tsx")),
  },
  {
    id: "account",
    name: t("Account"),
    icon: CircleUser,
    group: "you",
    rule: RULES.account,
    Content: deferred(() => import("../account/account-section.tsx")),
  },
  {
    id: "linked-accounts",
    name: t("Linked accounts"),
    icon: Link2,
    group: "you",
    rule: RULES.work,
    Content: deferred(() => import("../linked-accounts/linked-accounts-section.tsx")),
  },
  {
    id: "members",
    name: t("Members"),
    icon: Users,
    group: "team",
    rule: RULES.read,
    Content: deferred(() => import("../members/members-section.tsx")),
  },
  {
    id: "team",
    name: t("Team"),
    icon: Building2,
    group: "team",
    rule: RULES.read,
    Content: deferred(() => import("../members/team-section.tsx")),
  },
  {
    id: "models",
    name: t("Models"),
    icon: Plug,
    group: "team",
    rule: RULES.read,
    Content: deferred(() => import("../model/connections-section.tsx")),
  },
  {
    id: "coordinator",
    name: t("Coordinator"),
    icon: Bot,
    group: "team",
    rule: RULES.read,
    Content: deferred(() => import("../chats/coordinator-section.tsx")),
  },
  {
    id: "automations",
    name: t("Automations"),
    icon: CalendarClock,
    group: "team",
    rule: RULES.read,
    Content: deferred(() => import("../automations/automations-section.tsx")),
  },
  {
    id: "forges",
    name: t("Forges"),
    icon: GitBranch,
    group: "team",
    rule: RULES.read,
    Content: deferred(() => import("../forges/forges-section.tsx")),
  },
  {
    id: "linear",
    name: "Linear",
    icon: SquareKanban,
    group: "team",
    rule: RULES.read,
    Content: deferred(() => import("../linear/linear-section.tsx")),
  },
  {
    id: "webhooks",
    name: t("Webhooks"),
    icon: Webhook,
    group: "team",
    rule: RULES.manage,
    Content: deferred(() => import("../webhooks/webhooks-section.tsx")),
  },
  {
    id: "secrets",
    name: t("Secrets"),
    icon: KeyRound,
    group: "team",
    rule: RULES.read,
    Content: deferred(() => import("../values/secrets-settings.tsx")),
  },
  {
    id: "usage",
    name: t("Usage"),
    icon: ChartColumn,
    group: "team",
    rule: RULES.read,
    Content: deferred(() => import("../usage/usage-section.tsx")),
  },
  {
    id: "limits",
    name: t("Limits @team"),
    icon: Gauge,
    group: "team",
    rule: RULES.manage,
    Content: deferred(() => import("../usage/limits-section.tsx")),
  },
  {
    id: "audit",
    name: t("Audit log"),
    icon: ScrollText,
    group: "team",
    rule: RULES.manage,
    Content: deferred(() => import("../audit/audit-section.tsx")),
  },
  {
    id: "runners",
    name: t("Runners"),
    icon: Server,
    group: "team",
    rule: RULES.read,
    Content: deferred(() => import("../runners/runners-section.tsx")),
  },
  {
    id: "status",
    name: t("Status @deployment"),
    icon: Activity,
    group: "deployment",
    rule: RULES.operator,
    Content: deferred(() => import("../operator/status-section.tsx")),
  },
  {
    id: "operator",
    name: t("Operator"),
    icon: ShieldCheck,
    group: "deployment",
    rule: RULES.operator,
    Content: deferred(() => import("../operator/operator-section.tsx")),
  },
];

export function isOpenTo({ account, team }: Session, { rule }: Category): boolean {
  return hasRole(team.role, rule.role ?? "viewer") && (account.operator || !rule.operator);
}
