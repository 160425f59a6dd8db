import {
  Anchor,
  Bot,
  Cable,
  FileDiff,
  FolderTree,
  Globe,
  Hand,
  ListChecks,
  type LucideIcon,
  SquareActivity,
  Wrench,
} from "lucide-react";
import type { Task } from "../../protocol/tasks.ts";
import { type Deferred, deferred } from "../frame/deferred.tsx";
import { t } from "../language/text.ts";
import type { Journal } from "../sync/journal.ts";
import type { PanelName } from "../tasks/addresses.ts";
import type { CountProps } from "../ui/status.tsx";

export type PanelProps = { task: Task; journal: Journal<Task> };

type PanelKind = {
  name: string;
  /** The palette's words for it. */
  action: string;
  icon: LucideIcon;
  View: Deferred<PanelProps>;
  badge?(task: Task): CountProps;
  /** It has no key, and a tab only while one of its like is open: a phone has no room for more. */
  isOccasional?: true;
};

export function runningAgents({ activity }: Task): number {
  return activity.agents.filter(({ status }) => status === "running").length;
}

export const PANEL_KINDS: Record<PanelName, PanelKind> = {
  summary: {
    name: t("Summary"),
    action: t("Show the summary and plan"),
    icon: ListChecks,
    View: deferred<PanelProps>(() => import("../summary/summary-panel.tsx")),
  },
  changes: {
    name: t("Changes"),
    action: t("Show the changes"),
    icon: FileDiff,
    View: deferred<PanelProps>(() => import("../changes/changes-panel.tsx")),
    badge: ({ changes }) => ({ count: changes?.files ?? 0 }),
  },
  files: {
    name: t("Files"),
    action: t("Show the files"),
    icon: FolderTree,
    View: deferred<PanelProps>(() => import("../files/files-panel.tsx")),
  },
  approvals: {
    name: t("Approvals"),
    action: t("Show the approvals"),
    icon: Hand,
    View: deferred<PanelProps>(() => import("./approvals-panel.tsx")),
    badge: ({ requests }) => ({ count: requests.length, tone: "warn" }),
  },
  agents: {
    name: t("Sub-agents"),
    action: t("Show the sub-agents"),
    icon: Bot,
    View: deferred<PanelProps>(() => import("./agents-panel.tsx")),
    badge: (task) => ({ count: runningAgents(task), tone: "accent" }),
  },
  background: {
    name: t("Background"),
    action: t("Show the background terminals"),
    icon: SquareActivity,
    View: deferred<PanelProps>(() => import("./background-panel.tsx")),
    badge: ({ activity }) => ({ count: activity.terminals.length, tone: "accent" }),
  },
  network: {
    name: t("Network"),
    action: t("Show the previews, services and network log"),
    icon: Globe,
    View: deferred<PanelProps>(() => import("../network/network-panel.tsx")),
  },
  servers: {
    name: t("MCP servers"),
    action: t("Show the MCP servers"),
    icon: Cable,
    View: deferred<PanelProps>(() => import("../servers/servers-panel.tsx")),
    isOccasional: true,
  },
  hooks: {
    name: t("Hooks"),
    action: t("Show the hooks"),
    icon: Anchor,
    View: deferred<PanelProps>(() => import("../hooks/hooks-panel.tsx")),
    isOccasional: true,
  },
  calls: {
    name: t("Tool calls"),
    action: t("Show the tool calls"),
    icon: Wrench,
    View: deferred<PanelProps>(() => import("../tools/calls-panel.tsx")),
    isOccasional: true,
  },
};
