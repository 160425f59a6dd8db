import { z } from "zod";
import { ImageAccess } from "../image-generation.ts";
import { Archive } from "../layers.ts";
import { Funding } from "../link.ts";
import type { Outfit } from "../outfit.ts";
import {
  Enrolment,
  EnrolmentToken,
  Labels,
  NewEnrolmentToken,
  Pool,
  Runner,
  RunnerChange,
  RunnerName,
} from "../runners.ts";
import { NewToolCall, ToolOutcome } from "../tool-calls.ts";
import { BlobId, Id } from "../values.ts";
import { Done, type RouteTable, Whole } from "./spec.ts";

const Lease = z.object({ epoch: Whole });

export const runnerRoutes = {
  "GET /teams/:team/runners": {
    summary: "List the team's runners and the shared ones",
    permission: "read",
    response: z.object({ runners: z.array(Runner) }),
  },
  "PATCH /teams/:team/runners/:runner": {
    summary: "Label or drain a runner; a shared one only as the operator",
    permission: "manage",
    body: RunnerChange,
    response: Runner,
  },
  "DELETE /teams/:team/runners/:runner": {
    summary: "Shut a runner out for good; its tasks go on elsewhere from what is saved",
    permission: "manage",
    response: Done,
  },
  "POST /teams/:team/enrolment-tokens": {
    summary: "Make a token that enrols a runner",
    permission: "manage",
    body: NewEnrolmentToken,
    response: EnrolmentToken,
  },
  "DELETE /teams/:team/enrolment-tokens": {
    summary: "Withdraw all of a pool's enrolment tokens",
    permission: "manage",
    query: z.object({ pool: Pool.default("team") }),
    response: Done,
  },

  "POST /runners": {
    summary: "Enrol a runner",
    rate: "signIn",
    permission: "public",
    body: z.strictObject({ token: z.string().max(200), name: RunnerName, labels: Labels.default([]) }),
    response: Enrolment,
  },
  "GET /runner": { summary: "Whether a runner's token still holds", permission: "runner", response: Done },
  "GET /runner/socket": { summary: "A runner's control socket", permission: "runner", response: "socket" },
  "GET /runner/teams/:team/work/:kind/:id/socket": {
    summary: "A runner's link to a task or build",
    permission: "runner",
    query: Lease,
    response: "socket",
  },
  "GET /runner/teams/:team/tasks/:task/blobs/:blob": {
    summary: "Bytes that are stored for a task",
    permission: "runner",
    query: Lease,
    response: "bytes",
  },
  "PUT /runner/teams/:team/tasks/:task/blobs/:blob": {
    summary: "Store the request's bytes for a task",
    permission: "runner",
    query: Lease,
    response: Done,
  },
  "GET /runner/teams/:team/tasks/:task/parts/:part": {
    summary: "A part of a task's save",
    permission: "runner",
    query: Lease,
    response: "bytes",
  },
  "PUT /runner/teams/:team/work/:kind/:id/parts/:part": {
    summary: "Store the request's bytes as a part of a task's save, or of a build's snapshot",
    permission: "runner",
    query: Lease,
    response: Done,
  },
  "GET /runner/teams/:team/parts/:part": { summary: "A part of a snapshot", permission: "runner", response: "bytes" },
  "POST /runner/teams/:team/part-checks": {
    summary: "Whether these parts of snapshots are all still stored",
    permission: "runner",
    body: z.strictObject({ parts: Archive.max(900) }),
    response: z.object({ areStored: z.boolean() }),
  },
  "POST /runner/teams/:team/tasks/:task/renewals": {
    summary: "The running turn's way to its model, after the provider has rejected a ChatGPT token",
    permission: "runner",
    query: Lease,
    body: z.strictObject({ rejected: BlobId.describe("The token's SHA-256.") }),
    response: Funding,
  },
  "GET /runner/teams/:team/tasks/:task/image-access": {
    summary: "The running turn's way to an Images API",
    permission: "runner",
    query: Lease,
    response: ImageAccess,
  },
  "GET /runner/teams/:team/outfits/:home": {
    summary: "The configuration and extensions for an environment's standby, by the environment's id",
    permission: "runner",
    response: z.custom<Outfit>().meta({ type: "object" }),
  },
  "GET /runner/teams/:team/bundles/:bundle": {
    summary: "The files of a skill or a plugin, as a ZIP archive",
    permission: "runner",
    response: "bytes",
  },
  "POST /runner/teams/:team/server-renewals": {
    summary: "An MCP server's token, after it has rejected one",
    permission: "runner",
    body: z.strictObject({ extension: Id, grant: BlobId, rejected: BlobId.describe("The token's SHA-256.") }),
    response: z.object({ token: z.string().nullable() }),
  },
  "POST /runner/teams/:team/tasks/:task/tool-calls": {
    summary: "Log a custom tool's call, and make it unless it is a command for the runner to run",
    permission: "runner",
    query: Lease,
    body: NewToolCall,
    response: z.object({ outcome: ToolOutcome.nullable() }),
  },
  "PUT /runner/teams/:team/tasks/:task/tool-calls/:call": {
    summary: "Log what came of that command",
    permission: "runner",
    query: Lease,
    body: ToolOutcome,
    response: Done,
  },
} as const satisfies RouteTable;
