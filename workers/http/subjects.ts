/**
 * The document's tags in the reference's order, each with the beginnings of its routes' paths. The longest that fits
 * wins. A path within a team is given from there, without a slash.
 */
const SUBJECTS: Record<string, string[]> = {
  Tasks: ["tasks", "uploads"],
  "Changes, checks and delivery": ofTask(
    "changes diff revisions viewed undo checks attempts reviews delivery pulls standing overlaps conflicts",
  ),
  "Files, terminals and services": ofTask("files skills terminals services previews network"),
  Chats: ["chats", "coordinator"],
  "Automations and webhooks": ["automations", "/hooks", "webhooks"],
  "Inbox, search and projects": ["inbox", "search", "projects", "groups", "socket"],
  Environments: ["environment", "builds"],
  "Regression cases": ["tasks/:task/cases", "environments/:environment/case", "environments/:environment/publishing"],
  "Variables and secrets": ["values", "personal-values", "environments/:environment/values"],
  "Configuration and extensions": [
    "configuration",
    "environments/:environment/defaults",
    "extension",
    "inspection",
    "hook-runs",
    "tool-calls",
    "/account/server-authorisations",
    ...ofTask("servers hook tool-calls"),
  ],
  "MCP Apps": ofTask("apps"),
  "Memory, voice and images": [
    "memory",
    "environments/:environment/memory",
    "voice",
    "image-generation",
    ...ofTask("call images"),
  ],
  Diagnostics: ["diagnostics", "tasks/:task/events"],
  Models: ["connections", "personal-connections"],
  "Forges and Linear": [
    "forge",
    "github",
    "linear",
    "linked-accounts",
    "/forge-hooks",
    "/github-hooks",
    "/linear-hooks",
  ],
  "Usage, limits and audit": ["usage", "prices", "limits", "budgets", "audit"],
  Teams: ["/teams", "/invitations", "members", "invitations", "service-accounts", "export"],
  Runners: ["runners", "enrolment-tokens", "/runner"],
  Account: ["/account", "/push"],
  "Signing in": ["/session", "/sign-", "/logins"],
  Operator: ["/operator", "/installation", "/live", "/ready", "/openapi"],
};

function ofTask(parts: string): string[] {
  return parts.split(" ").map((part) => `tasks/:task/${part}`);
}

const LONGEST_FIRST = Object.entries(SUBJECTS)
  .flatMap(([subject, beginnings]) => beginnings.map((beginning) => ({ subject, beginning })))
  .sort((one, other) => other.beginning.length - one.beginning.length);

/** A path that the table does not know is a subject of its own, named after its first part. */
export function subjectOf(path: string): string {
  const own = path.replace("/teams/:team/", "");
  const known = LONGEST_FIRST.find(({ beginning }) => own.startsWith(beginning));
  return known?.subject ?? own.replace(/^\/?(.)([^/]*).*/, (_, initial, rest) => initial.toUpperCase() + rest);
}

export function subjectsOf(paths: string[]): string[] {
  return [...new Set([...Object.keys(SUBJECTS), ...paths.map(subjectOf)])];
}
