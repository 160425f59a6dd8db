import {
  Anchor,
  Archive,
  BookMarked,
  Cable,
  ClipboardCopy,
  Cpu,
  Download,
  FileDiff,
  FolderTree,
  FoldVertical,
  Gauge,
  GitFork,
  GitPullRequestArrow,
  Link,
  ListTodo,
  type LucideIcon,
  PanelRight,
  Paperclip,
  Pencil,
  ScanSearch,
  Shield,
  Square,
  SquarePen,
  SquareTerminal,
  Target,
  UserRoundCheck,
  Users,
  Wrench,
} from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { t } from "../../language/text.ts";
import { type Action, currentActions } from "../../palette/actions.ts";
import { type PanelName, taskHref } from "../../tasks/addresses.ts";
import { type Setting, settingChoices } from "./choices.ts";
import type { Offer, Subject, Suggestion } from "./suggestion.ts";

type Command = { name: string; icon: LucideIcon; title: string } & (
  | { setting: Setting }
  /** Before there is a task, it leads to the settings at `page`. */
  | { panel: PanelName; page?: string }
  | { href: string }
  /** The id of the palette's action. With `takesText`, what follows the name stays as the draft. */
  | { action: string; takesText?: true }
);

const COMMANDS: Command[] = [
  { name: "plan", icon: ListTodo, title: t("Plan mode"), action: "plan", takesText: true },
  { name: "goal", icon: Target, title: t("Set a goal"), action: "goal", takesText: true },
  { name: "model", icon: Cpu, title: t("Choose the model"), setting: "model" },
  { name: "effort", icon: Gauge, title: t("Choose the reasoning effort"), setting: "effort" },
  { name: "permissions", icon: Shield, title: t("Choose what Codex may do"), setting: "permissions" },
  { name: "memory", icon: BookMarked, title: t("Choose how memory is used"), action: "memory" },
  { name: "attach", icon: Paperclip, title: t("Attach files"), action: "attach" },
  { name: "stop", icon: Square, title: t("Stop the turn"), action: "stop" },
  { name: "compact", icon: FoldVertical, title: t("Compact the context"), action: "compact" },
  { name: "diff", icon: FileDiff, title: t("Show the changes"), panel: "changes" },
  { name: "review", icon: ScanSearch, title: t("Review with Codex"), action: "review", takesText: true },
  { name: "deliver", icon: GitPullRequestArrow, title: t("Deliver the task"), action: "deliver" },
  { name: "files", icon: FolderTree, title: t("Browse the files"), panel: "files" },
  { name: "status", icon: PanelRight, title: t("Show the summary"), panel: "summary" },
  { name: "terminal", icon: SquareTerminal, title: t("Terminal"), action: "terminal" },
  { name: "mcp", icon: Cable, title: t("Show the MCP servers"), panel: "servers", page: "/settings/mcp" },
  { name: "hooks", icon: Anchor, title: t("Show the hooks"), panel: "hooks", page: "/settings/hooks" },
  { name: "tools", icon: Wrench, title: t("Show the tool calls"), panel: "calls", page: "/settings/tools" },
  { name: "fork", icon: GitFork, title: t("Fork the task"), action: "fork" },
  { name: "rename", icon: Pencil, title: t("Rename the task"), action: "rename" },
  { name: "archive", icon: Archive, title: t("Archive the task"), action: "archive" },
  { name: "share", icon: Users, title: t("Share with the team"), action: "share" },
  { name: "assign", icon: UserRoundCheck, title: t("Assign the task"), action: "assign" },
  { name: "link", icon: Link, title: t("Copy a link to the task"), action: "copy-link" },
  { name: "copy", icon: ClipboardCopy, title: t("Copy the task as Markdown"), action: "copy-markdown" },
  { name: "export", icon: Download, title: t("Export the task as Markdown"), action: "export" },
  { name: "new", icon: SquarePen, title: t("Start a new task"), href: "/new" },
];

function suggestionOf(command: Command, { task, control }: Subject, actions: Action[], keeps?: string): Suggestion {
  const shown = { id: command.name, icon: command.icon, label: `/${command.name}`, detail: command.title };
  const running = (run: () => void, refusal?: string): Suggestion => ({
    ...shown,
    refusal,
    outcome: { type: "run", run, keeps },
  });
  const noTask = t("The task has not been started yet.");

  if ("setting" in command) return { ...shown, outcome: { type: "open", kind: command.setting } };
  if ("href" in command) return running(() => navigate(command.href), task ? undefined : t("You are writing one now."));
  if ("panel" in command) {
    const href = task ? taskHref(task, { panel: command.panel }) : command.page;
    return running(() => href && navigate(href), href ? undefined : noTask);
  }
  const action = actions.find(({ id }) => id === command.action);
  const notOffered = control ? t("This task does not offer it now.") : t("Slipway is out of reach.");
  const missing = task ? notOffered : noTask;
  const suggestion = running(() => action?.run(), action ? action.refusal : missing);
  // A switch says which way it goes.
  return action?.id === "plan" ? { ...suggestion, detail: action.title } : suggestion;
}

/** Only the start of a name matches, so that a path such as /tmp is no command. */
export function commandOffer(typed: string, subject: Subject): Offer {
  const actions = currentActions();
  const [, name = "", argument] = /^(\S*)(?:\s(.*))?$/s.exec(typed) ?? [];
  if (argument === undefined) {
    const query = name.toLowerCase();
    const isForeign = /[^ -~]/.test(query);
    const matching = COMMANDS.filter((one) => (isForeign ? one.title.includes(query) : one.name.startsWith(query)));
    return { suggestions: matching.map((one) => suggestionOf(one, subject, actions)), note: t("No command matches.") };
  }
  const command = COMMANDS.find((one) => one.name === name);
  if (command && "setting" in command) return settingChoices(command.setting, argument, subject.control);
  const fits = command && (argument.trim() === "" || "takesText" in command);
  return { suggestions: fits ? [suggestionOf(command, subject, actions, argument)] : [] };
}
