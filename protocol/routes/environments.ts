import { z } from "zod";
import {
  Build,
  DraftChange,
  Environment,
  EnvironmentAccess,
  EnvironmentName,
  EnvironmentSpec,
} from "../environments.ts";
import { FileMatches, Skills } from "../files.ts";
import { Before, Entries, FileQuery, type RouteTable } from "./spec.ts";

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
  "PUT /teams/:team/environments/:environment/access": {
    summary: "Limit an environment and its tasks to some members, or open it to all",
    permission: "manage",
    body: EnvironmentAccess,
    response: Environment,
  },
  "POST /teams/:team/environments/:environment/publish": {
    summary: "Publish the newest build",
    permission: "manage",
    response: Environment,
  },
  "POST /teams/:team/environments/:environment/builds": {
    summary: "Build the draft",
    rate: "costly",
    permission: "manage",
    idempotent: true,
    response: Build,
  },
  "GET /teams/:team/environments/:environment/builds": {
    summary: "The 50 newest builds",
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
  "GET /teams/:team/builds/:build/entries": {
    summary: "A page of a build's log",
    permission: "read",
    query: Before,
    response: Entries,
  },
  "GET /teams/:team/builds/:build/socket": { summary: "Follow a build", permission: "read", response: "socket" },
} as const satisfies RouteTable;
