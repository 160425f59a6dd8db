import { z } from "zod";
import { Forge, ForgeRepository, GitHubApp, GitHubReturn, Login, NewForge, NewGitHubApp } from "../forges.ts";
import { Done, type RouteTable } from "./spec.ts";

const Onward = z.object({ url: z.string().describe("Where the person's browser goes next.") });
const Branches = z.object({ branches: z.array(z.string()).describe("Empty without a forge connection.") });

export const forgeRoutes = {
  "GET /teams/:team/forges": {
    summary: "The team's forge connections, and the GitHub Apps that it can install",
    permission: "read",
    response: z.object({ forges: z.array(Forge), apps: z.array(GitHubApp) }),
  },
  "POST /teams/:team/forges": {
    summary: "Try a token, and connect a forge with it. It replaces the team's earlier token there",
    rate: "costly",
    permission: "manage",
    body: NewForge,
    response: Forge,
  },
  "DELETE /teams/:team/forges/:forge": { summary: "Disconnect a forge", permission: "manage", response: Done },
  "GET /teams/:team/forges/:forge/repositories": {
    summary: "The repositories that a connection reaches",
    rate: "busy",
    permission: "manage",
    response: z.object({ repositories: z.array(ForgeRepository) }),
  },
  "GET /teams/:team/forge-branches": {
    summary: "The branches of a repository",
    rate: "busy",
    permission: "manage",
    query: z.object({ url: z.string().max(2000) }),
    response: Branches,
  },
  "GET /teams/:team/environments/:environment/branches": {
    summary: "The branches of a published environment's first repository",
    rate: "busy",
    permission: "read",
    response: Branches,
  },

  "POST /teams/:team/github-apps": {
    summary: "Begin to register a GitHub App",
    permission: "manage",
    body: NewGitHubApp,
    response: Onward,
  },
  "GET /teams/:team/github-app-form": {
    summary: "The page that hands the App's description to GitHub",
    permission: "manage",
    query: z.object({ state: z.string().max(200) }),
    response: "bytes",
  },
  "DELETE /teams/:team/github-apps/:app": {
    summary: "Forget a GitHub App, and the connections through it",
    permission: "manage",
    response: Done,
  },
  "POST /teams/:team/github-apps/:app/installations": {
    summary: "Begin to install a GitHub App, or to prove that an installation is one's own",
    permission: "manage",
    body: z.strictObject({ account: Login.optional().describe("Where it is installed already.") }),
    response: Onward,
  },
  "POST /teams/:team/github-returns": {
    summary: "Finish either of those, with what GitHub has sent the browser back with",
    rate: "costly",
    permission: "manage",
    body: GitHubReturn,
    response: z.object({ app: GitHubApp, forge: Forge.nullable() }),
  },
} as const satisfies RouteTable;
