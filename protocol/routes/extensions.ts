import { z } from "zod";
import { Configuration, ConfigurationChange, Import, Place } from "../configuration.ts";
import { Diagnostics } from "../diagnostics.ts";
import { Extension, ListedPlugin, NewExtension, SavedExtensions } from "../extensions.ts";
import {
  EffectiveValues,
  FoundHooks,
  FoundServers,
  FoundSkills,
  HookRun,
  ResourceAddress,
  ResourceContents,
  ServerCall,
  ServerResult,
} from "../inspection.ts";
import { TaskSettings } from "../settings.ts";
import { Settlement, ToolCall, ToolCalls } from "../tool-calls.ts";
import { Done, type RouteTable } from "./spec.ts";

const Flag = z.stringbool().default(false);

const Inspected = z.object({
  environment: z.string().max(100).optional().describe("A published one. Without it there is no repository."),
  fresh: Flag.describe("Starts Codex and its servers anew, at the tip of the default branch."),
});

const HookRuns = z.object({ runs: z.array(HookRun) });

/** Changes outside the scope `personal` also need the permission `manage`. */
const changing = (summary: string) =>
  ({ summary: `${summary}; unless it is personal, as an admin`, permission: "work", rate: "busy" }) as const;

const inspecting = { permission: "work", rate: "busy", query: Inspected } as const;

export const extensionRoutes = {
  "GET /teams/:team/configuration": {
    summary: "A scope's Codex configuration and instructions",
    permission: "read",
    query: Place,
    response: Configuration,
  },
  "PUT /teams/:team/configuration": {
    ...changing("Save a new version for new tasks, if Codex accepts it"),
    query: Place,
    body: ConfigurationChange,
    response: Configuration,
  },
  "GET /teams/:team/configuration/versions": {
    summary: "The 20 newest versions, the newest first",
    permission: "read",
    query: Place,
    response: z.object({ versions: z.array(Configuration) }),
  },
  "POST /teams/:team/configuration/imports": {
    ...changing("Import the request's ZIP archive of config.toml, AGENTS.md and skills"),
    query: Place.extend({
      preview: Flag,
      hosts: z.string().max(5000).default("").describe("Where found keys may be sent: NAME=HOST, separated by commas."),
    }),
    response: Import,
  },
  "GET /teams/:team/environments/:environment/defaults": {
    summary: "The settings that your new task gets unless it names others",
    permission: "read",
    query: z.object({ shared: Flag.describe("A shared task gets nothing of your own.") }),
    response: TaskSettings,
  },

  "GET /teams/:team/extensions": {
    summary: "The team's extensions, your own, and those of an environment",
    permission: "read",
    query: Place.pick({ environment: true }),
    response: z.object({ extensions: z.array(Extension) }),
  },
  "POST /teams/:team/extensions": {
    ...changing("Add or replace an extension"),
    query: Place,
    body: NewExtension,
    response: SavedExtensions,
  },
  "POST /teams/:team/extension-archives": {
    ...changing("Add the skills or the marketplace in the request's ZIP archive"),
    query: Place.extend({ kind: z.enum(["skills", "marketplace"]) }),
    response: SavedExtensions,
  },
  "PATCH /teams/:team/extensions/:extension": {
    ...changing("Switch an extension on or off"),
    body: z.strictObject({ enabled: z.boolean() }),
    response: Extension,
  },
  "DELETE /teams/:team/extensions/:extension": { ...changing("Delete or uninstall an extension"), response: Done },
  "POST /teams/:team/extensions/:extension/sync": {
    ...changing("Fetch a skill, a marketplace or a plugin again"),
    response: SavedExtensions,
  },
  "GET /teams/:team/extensions/:extension/skill": {
    summary: "A skill's SKILL.md, and the names of its files",
    permission: "read",
    response: z.object({ text: z.string(), files: z.array(z.string()) }),
  },
  "GET /teams/:team/extensions/:extension/plugins": {
    summary: "The plugins that a marketplace lists",
    permission: "read",
    response: z.object({ plugins: z.array(ListedPlugin) }),
  },
  "POST /teams/:team/extensions/:extension/secret": {
    ...changing("Replace a tool's signing secret"),
    response: z.object({ secret: z.string() }),
  },
  "POST /teams/:team/extensions/:extension/authorisation": {
    ...changing("Begin OAuth for a server, and get the address to open"),
    body: z.strictObject({
      clientId: z
        .string()
        .trim()
        .min(1)
        .max(1000)
        .optional()
        .describe("For a server that registers no clients itself."),
      clientSecret: z.string().trim().min(1).max(1000).optional(),
      scope: z.string().max(1000).optional(),
    }),
    response: z.object({ url: z.string() }),
  },
  "DELETE /teams/:team/extensions/:extension/authorisation": {
    ...changing("Forget a server's OAuth tokens"),
    response: Done,
  },
  "POST /account/server-authorisations": {
    summary: "Finish OAuth for a server, as the person who began it",
    permission: "account",
    body: z.strictObject({
      state: z.string().max(200),
      code: z.string().max(4000),
      iss: z.string().max(2000).optional(),
    }),
    response: z.object({ name: z.string() }),
  },

  "GET /teams/:team/inspection/configuration": {
    ...inspecting,
    summary: "The values that Codex would use in your new private task, and their layers",
    response: EffectiveValues,
  },
  "GET /teams/:team/inspection/skills": { ...inspecting, summary: "The skills that it finds", response: FoundSkills },
  "GET /teams/:team/inspection/hooks": { ...inspecting, summary: "The hooks that it finds", response: FoundHooks },
  "GET /teams/:team/inspection/servers": {
    ...inspecting,
    summary: "Its MCP servers, with their state, tools and resources",
    response: FoundServers,
  },
  "GET /teams/:team/inspection/resource": {
    ...inspecting,
    summary: "Read an MCP server's resource",
    query: Inspected.extend(ResourceAddress.shape),
    response: ResourceContents,
  },
  "POST /teams/:team/inspection/tool-calls": {
    ...inspecting,
    summary: "Call an MCP server's tool",
    body: ServerCall,
    response: ServerResult,
  },

  "GET /teams/:team/tasks/:task/servers": {
    summary: "The task's MCP servers",
    permission: "read",
    response: FoundServers,
  },
  "GET /teams/:team/tasks/:task/hooks": { summary: "The hooks in its files", permission: "read", response: FoundHooks },
  "GET /teams/:team/tasks/:task/hook-runs": {
    summary: "Its newest runs of hooks",
    permission: "read",
    response: HookRuns,
  },
  "GET /teams/:team/hook-runs": {
    summary: "The newest runs of hooks in the 10 newest tasks that you can see",
    permission: "read",
    query: Place.pick({ environment: true }),
    response: HookRuns,
  },
  "GET /teams/:team/tool-calls": {
    summary: "The newest calls of custom tools in the tasks that you can see",
    permission: "read",
    query: z.object({
      task: z.string().max(40).optional(),
      item: z.string().max(200).optional(),
      unknown: Flag.describe("Only those with an unknown outcome."),
    }),
    response: ToolCalls,
  },
  "PUT /teams/:team/tasks/:task/tool-calls/:call/outcome": {
    summary: "Say what came of a call whose outcome is unknown",
    permission: "work",
    body: Settlement,
    response: ToolCall,
  },
  "POST /teams/:team/tasks/:task/tool-calls/:call/enquiries": {
    summary: "Ask the endpoint what came of it",
    permission: "work",
    rate: "busy",
    response: ToolCall,
  },

  "GET /teams/:team/diagnostics": {
    summary: "Versions, capabilities and runners",
    permission: "read",
    query: Place.pick({ environment: true }),
    response: Diagnostics,
  },
  "GET /teams/:team/diagnostics/bundle": {
    summary: "A support bundle, which has no secret, value, prompt or code",
    permission: "manage",
    response: "bytes",
  },
  "GET /teams/:team/tasks/:task/events": {
    summary: "All of the task's entries, with Codex's items as it sent them, as JSON Lines",
    permission: "read",
    response: "bytes",
  },
} as const satisfies RouteTable;
