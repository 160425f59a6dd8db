import { z } from "zod";
import { BuildReport } from "../build-report.ts";
import { DraftChange, EnvironmentSpec } from "../environment-spec.ts";
import { Build, Environment, EnvironmentAccess, EnvironmentName, Proposal } from "../environments.ts";
import { FileMatches, Skills } from "../files.ts";
import { limits } from "../limits.ts";
import { Prompt } from "../messages.ts";
import { HostPattern } from "../network.ts";
import { Count } from "../values.ts";
import { Before, Done, Entries, FileQuery, type RouteTable, Whole } from "./spec.ts";

const BuildOrDraft = z.literal("draft").or(Whole);

export const environmentRoutes = {
  "GET /teams/:team/environments": {
    summary: "List environments",
    permission: "read",
    response: z.object({ environments: z.array(Environment) }),
  },
  "POST /teams/:team/environments": {
    summary: "Create an environment with its first draft",
    permission: "manage",
    body: z.strictObject({ name: EnvironmentName, draft: EnvironmentSpec }),
    response: Environment,
  },
  "GET /teams/:team/environments/:environment": {
    summary: "One environment",
    permission: "read",
    response: Environment,
  },
  "PATCH /teams/:team/environments/:environment": {
    summary: "Replace the named parts of the draft",
    permission: "manage",
    body: DraftChange,
    response: Environment,
  },
  "DELETE /teams/:team/environments/:environment": {
    summary: "Delete an environment that has no tasks, with its builds, values and cases",
    permission: "manage",
    response: Done,
  },
  "GET /teams/:team/environments/:environment/file": {
    summary: "The draft or a build, as a TOML file without secret values",
    permission: "read",
    query: z.object({ of: BuildOrDraft.default("draft") }),
    response: "bytes",
  },
  "PUT /teams/:team/environment-file": {
    summary: "Make a TOML file the draft of the environment that it names, which is created if need be",
    permission: "manage",
    body: z.strictObject({
      text: z.string().max(limits.requestBytes),
      name: EnvironmentName.optional().describe("Goes over the file's own."),
    }),
    response: z.object({
      environment: Environment,
      missingSecrets: z.array(z.string()).describe("Those that the file lists and that have no value here."),
    }),
  },
  "POST /teams/:team/environments/:environment/allowed-hosts": {
    summary: "Add a host to the draft, and open it at once for all of the environment's tasks",
    permission: "manage",
    body: z.strictObject({ host: HostPattern }),
    response: Environment,
  },
  "POST /teams/:team/environments/:environment/proposal": {
    summary: "Work out setup and checks from the repositories' lock files. The draft stays as it is",
    rate: "costly",
    permission: "manage",
    response: Proposal,
  },
  "POST /teams/:team/environments/:environment/preparations": {
    summary: "Have Codex work out setup and checks. The build's task exists once the build has succeeded",
    rate: "costly",
    permission: "manage",
    idempotent: true,
    body: z.strictObject({ prompt: Prompt.optional().describe("What Codex should know.") }),
    response: Build,
  },
  "PUT /teams/:team/environments/:environment/access": {
    summary: "Limit an environment and its tasks to some members, or open it to all",
    permission: "manage",
    body: EnvironmentAccess,
    response: Environment,
  },
  "POST /teams/:team/environments/:environment/publish": {
    summary: "Publish the newest build, or the one with this number",
    permission: "manage",
    query: z.object({
      build: Whole.optional(),
      override: z.enum(["true", "false"]).optional().describe("Publishes it without waiting for the cases."),
    }),
    response: Environment.extend({
      caseRun: Count.nullable().describe("Set if the build is not live yet, and waits for this run of the cases."),
    }),
  },
  "POST /teams/:team/environments/:environment/roll-back": {
    summary: "Publish the version that the published one took over from",
    permission: "manage",
    response: Environment,
  },
  "POST /teams/:team/environments/:environment/rebuilds": {
    summary: "Build the published version again, and publish that if its checks pass",
    rate: "costly",
    permission: "manage",
    idempotent: true,
    response: Build,
  },
  "GET /teams/:team/environments/:environment/difference": {
    summary: "How two builds differ, or one and the draft",
    permission: "read",
    query: z.object({
      from: BuildOrDraft.optional().describe("The default is the published version."),
      to: BuildOrDraft.default("draft"),
    }),
    response: z.object({ patch: z.string().describe("A unified diff. Empty when they are the same.") }),
  },
  "POST /teams/:team/environments/:environment/builds": {
    summary: "Build the draft",
    rate: "costly",
    permission: "manage",
    idempotent: true,
    response: Build,
  },
  "GET /teams/:team/environments/:environment/builds": {
    summary: "The 50 newest builds, and older ones that can still be published",
    permission: "read",
    response: z.object({ builds: z.array(Build) }),
  },
  "GET /teams/:team/environments/:environment/files/search": {
    summary: "Find files of the published environment by a fuzzy match",
    permission: "read",
    query: FileQuery,
    response: FileMatches,
  },
  "GET /teams/:team/environments/:environment/skills": {
    summary: "The skills that a new task would have",
    permission: "read",
    response: Skills,
  },
  "GET /teams/:team/builds/:build": {
    summary: "One build, with its preparation report",
    permission: "read",
    response: Build.extend({ report: BuildReport.nullable().describe("Null until its runner has ended it.") }),
  },
  "POST /teams/:team/builds/:build/cancel": { summary: "Cancel a build", permission: "manage", response: Build },
  "GET /teams/:team/builds/:build/terminal/socket": {
    summary: "A channel to a new shell among the files of a failed build",
    permission: "manage",
    response: "socket",
  },
  "GET /teams/:team/builds/:build/entries": {
    summary: "A page of a build's log",
    permission: "read",
    query: Before,
    response: Entries,
  },
  "GET /teams/:team/builds/:build/socket": { summary: "Follow a build", permission: "read", response: "socket" },
} as const satisfies RouteTable;
