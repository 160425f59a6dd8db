// Who may do what, written down apart from the code that decides it. Widening access means changing this file too.

const ROLES = ["viewer", "member", "admin", "owner"];
/** The tokens are the operator's, so that nothing but their scope holds them back. */
const TOKENS = ["readToken", "workToken", "manageToken"];
const IN_TEAM = [...ROLES, "operator", ...TOKENS];
/** The owner of another team, and the operator's token for a third. */
export const OUTSIDERS = ["outsider", "otherTeamsToken"];
export const PEOPLE = [...IN_TEAM, ...OUTSIDERS];
export const CALLERS = [...PEOPLE, "stranger", "revokedToken", "endedSession", "runner", "installer"];

/** The callers that each permission lets in. */
export const LET_IN: Record<string, string[]> = {
  public: CALLERS,
  installer: ["installer"],
  runner: ["runner"],
  signedIn: PEOPLE,
  account: [...ROLES, "operator", "outsider"],
  operator: ["operator"],
  observe: ["operator", ...TOKENS, "otherTeamsToken"],
  read: IN_TEAM,
  work: ["member", "admin", "owner", "operator", "workToken", "manageToken"],
  manage: ["admin", "owner", "operator", "manageToken"],
  own: ["owner", "operator"],
  operate: ["operator"],
};

export const TEAM_PERMISSIONS = ["read", "work", "manage", "own", "operate"];

/** The permissions that a route may have, by how its path begins. */
export const PERMISSIONS_UNDER: [RegExp, string[]][] = [
  [/^\/teams\/:team\b/, TEAM_PERMISSIONS],
  [/^\/operator\/metrics$/, ["observe"]],
  [/^\/operator\//, ["operator"]],
  [/^\/(\w+-)?hooks\//, ["public"]],
  [/^\/runner(\/|$)/, ["runner"]],
  [/^\/installation\b/, ["installer"]],
  [/^[^:]*$|^\/(account|sign-in)\/(?!.*:(team|task|environment|build)\b)/, ["public", "signedIn", "account"]],
];

export const PUBLIC = [
  "GET /openapi.json",
  "GET /live",
  "GET /ready",
  "GET /sign-in",
  "POST /session",
  "POST /sign-in/providers/:provider",
  "GET /sign-in/providers/:provider/callback",
  "POST /sign-in/passkey/options",
  "POST /sign-in/passkey",
  "POST /sign-up/passkey/options",
  "POST /sign-up/passkey",
  "POST /invitations/preview",
  "POST /logins",
  "POST /logins/token",
  "POST /runners",
  "POST /hooks/:team/:automation",
  "POST /forge-hooks/:team/:automation",
  "POST /github-hooks/:app",
  "POST /linear-hooks/:team",
];

/** All that a viewer or a token for reading can change. */
export const CHANGES_BY_READERS = [
  "DELETE /session",
  "PUT /push/subscription",
  "DELETE /push/subscription",
  "POST /push/test",
  "PUT /teams/:team/inbox",
  "PUT /teams/:team/inbox/:task",
  "PUT /teams/:team/tasks/:task/viewed",
  "POST /teams/:team/tasks/:task/previews",
];

/** These read, and are still not for viewers. */
export const GUARDED_READS = {
  "GET /teams/:team/export": "own",
  "GET /teams/:team/invitations": "manage",
  "GET /teams/:team/service-accounts/:person/tokens": "manage",
  "GET /teams/:team/connections/local": "operate",
  "GET /teams/:team/personal-connections/chatgpt/limits": "work",
  "GET /teams/:team/personal-values": "work",
  "GET /teams/:team/builds/:build/terminal/socket": "manage",
  "GET /teams/:team/forges/:forge/repositories": "manage",
  "GET /teams/:team/forge-branches": "manage",
  "GET /teams/:team/github-app-form": "manage",
  "GET /teams/:team/webhooks": "manage",
  "GET /teams/:team/webhooks/:webhook/deliveries": "manage",
  "GET /teams/:team/limits": "manage",
  "GET /teams/:team/diagnostics/bundle": "manage",
  "GET /teams/:team/inspection/servers": "work",
  "GET /teams/:team/inspection/resource": "work",
  "GET /teams/:team/audit": "manage",
  "GET /teams/:team/audit.csv": "manage",
  "GET /teams/:team/tasks/:task/terminals/:terminal/socket": "work",
  "GET /teams/:team/tasks/:task/call/socket": "work",
  "GET /teams/:team/environments/:environment/memory": "work",
};

/** All that a member can change lies under these. Of configuration, extensions and memory, that is their own. */
export const MEMBERS_WORK =
  /^\/teams\/:team\/(tasks|chats|automations|linked-accounts|uploads|projects|groups|personal-connections|personal-values|configuration|extensions?|inspection|voice|memory|environments\/:environment\/(cases|case-runs|memory))\b/;
