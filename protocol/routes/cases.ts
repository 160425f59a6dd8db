import { z } from "zod";
import { Case, CaseChange, CaseRun, CaseRunSummary, CaseSummary, NewCase, NewCaseRun } from "../cases.ts";
import { Environment } from "../environments.ts";
import { Done, type RouteTable } from "./spec.ts";

export const caseRoutes = {
  "POST /teams/:team/tasks/:task/cases": {
    summary: "Save a task as a case of its environment",
    rate: "busy",
    permission: "work",
    idempotent: true,
    body: NewCase,
    response: Case,
  },
  "GET /teams/:team/environments/:environment/cases": {
    summary: "An environment's cases, the oldest first",
    permission: "read",
    response: z.object({ cases: z.array(CaseSummary) }),
  },
  "GET /teams/:team/environments/:environment/cases/:case": {
    summary: "One case, with its prompt",
    permission: "read",
    response: Case,
  },
  "PATCH /teams/:team/environments/:environment/cases/:case": {
    summary: "Rename or edit a case. For whoever saved it, and admins",
    permission: "work",
    body: CaseChange,
    response: Case,
  },
  "DELETE /teams/:team/environments/:environment/cases/:case": {
    summary: "Delete a case. For whoever saved it, and admins",
    permission: "work",
    response: Done,
  },
  "GET /teams/:team/environments/:environment/case-runs": {
    summary: "The runs of an environment's cases, the newest first",
    permission: "read",
    response: z.object({ runs: z.array(CaseRunSummary) }),
  },
  "POST /teams/:team/environments/:environment/case-runs": {
    summary: "Run an environment's cases. A build that was never published is for admins",
    rate: "busy",
    permission: "work",
    idempotent: true,
    body: NewCaseRun,
    response: CaseRun,
  },
  "GET /teams/:team/environments/:environment/case-runs/:run": {
    summary: "A run by its number, with each case against the last run",
    permission: "read",
    response: CaseRun,
  },
  "POST /teams/:team/environments/:environment/case-runs/:run/cancel": {
    summary: "Cancel a run, and stop its tasks. For whoever started it, and admins",
    permission: "work",
    response: CaseRun,
  },
  "PUT /teams/:team/environments/:environment/publishing": {
    summary: "Choose whether publishing waits for the cases. Those of scheduled rebuilds then run under your name",
    permission: "manage",
    body: z.strictObject({ waitsForCases: z.boolean() }),
    response: Environment,
  },
} as const satisfies RouteTable;
