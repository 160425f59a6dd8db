import { z } from "zod";
import { Archive } from "../layers.ts";
import { Funding } from "../link.ts";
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
import { BlobId } from "../values.ts";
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
} as const satisfies RouteTable;
