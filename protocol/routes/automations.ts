import { z } from "zod";
import { Automation, AutomationChange, AutomationWithSecret, NewAutomation, Run } from "../automations.ts";
import { limits } from "../limits.ts";
import { Count, Id } from "../values.ts";
import { Done, type RouteTable, Whole } from "./spec.ts";

const Received = z.object({ ignored: z.string().nullable().describe("Why it starts nothing. Null if it is stored.") });

export const automationRoutes = {
  "GET /teams/:team/automations": {
    summary: "The team's automations",
    permission: "read",
    response: z.object({ automations: z.array(Automation) }),
  },
  "POST /teams/:team/automations": {
    summary: "Add an automation, which runs under your name",
    permission: "work",
    body: NewAutomation,
    response: AutomationWithSecret,
  },
  "PATCH /teams/:team/automations/:automation": {
    summary: "Pause an automation, or resume or change it and become its owner. For its owner and admins",
    permission: "work",
    body: AutomationChange,
    response: Automation,
  },
  "DELETE /teams/:team/automations/:automation": {
    summary: "Delete an automation and its history. Its tasks stay. For its owner and admins",
    permission: "work",
    response: Done,
  },
  "POST /teams/:team/automations/:automation/secret": {
    summary: "Replace the secret that its webhook's sender signs with. For its owner and admins",
    permission: "work",
    response: AutomationWithSecret,
  },
  "GET /teams/:team/automations/:automation/runs": {
    summary: "An automation's runs, the newest first",
    permission: "read",
    query: z.object({ limit: Whole.max(limits.keptRuns).default(50) }),
    response: z.object({ runs: z.array(Run) }),
  },
  "POST /teams/:team/automations/:automation/runs": {
    summary: "Run an automation now, even if it is paused. For its owner and admins",
    rate: "busy",
    permission: "work",
    response: Run,
  },
  "DELETE /teams/:team/automations/:automation/runs": {
    summary: "Cancel the runs that wait. For its owner and admins",
    permission: "work",
    response: z.object({ cancelled: Count }),
  },
  "POST /hooks/:team/:automation": {
    summary: "Trigger an automation with any text as the body, signed as Standard Webhooks describes",
    rate: "busy",
    permission: "public",
    response: z.object({ run: Id }),
  },
  "POST /forge-hooks/:team/:automation": {
    summary: "Take an event from a repository's webhook on GitHub or Gitea, signed with the automation's secret",
    rate: "busy",
    permission: "public",
    response: Received,
  },
  "POST /github-hooks/:app": {
    summary: "Take an event from a GitHub App, signed with the App's secret",
    rate: "busy",
    permission: "public",
    response: Received,
  },
  "POST /linear-hooks/:team": {
    summary: "Take an event from the team's Linear app, signed with the app's secret",
    rate: "busy",
    permission: "public",
    response: Received,
  },
} as const satisfies RouteTable;
