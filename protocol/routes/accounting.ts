import { z } from "zod";
import { AuditEntry, AuditFilter } from "../audit.ts";
import { Budget, Dimension, Limits, Prices, UsageFilter, UsageReport } from "../usage.ts";
import { Count } from "../values.ts";
import { type RouteTable, Whole } from "./spec.ts";

export const accountingRoutes = {
  "GET /teams/:team/usage": {
    summary: "What models have used, by day and by one dimension",
    permission: "read",
    rate: "busy",
    query: UsageFilter.extend({ by: Dimension.default("person") }),
    response: UsageReport,
  },
  "GET /teams/:team/usage.csv": {
    summary: "The same by all dimensions, as CSV",
    permission: "read",
    rate: "costly",
    query: UsageFilter,
    response: "bytes",
  },
  "GET /teams/:team/prices": { summary: "The prices of models", permission: "read", response: Prices },
  "PUT /teams/:team/prices": {
    summary: "Replace the prices; past usage is valued at them too",
    permission: "manage",
    body: Prices,
    response: Prices,
  },
  "GET /teams/:team/limits": { summary: "Budgets and limits on turns", permission: "manage", response: Limits },
  "PUT /teams/:team/limits": {
    summary: "Replace them; budgets hold for running turns too",
    permission: "manage",
    body: Limits,
    response: Limits,
  },
  "GET /teams/:team/budgets": {
    summary: "How the team's budgets and the caller's stand",
    permission: "read",
    response: z.object({ budgets: z.array(Budget) }),
  },

  "GET /teams/:team/audit": {
    summary: "A page of the audit log, the newest first",
    permission: "manage",
    query: AuditFilter.extend({ before: Whole.optional(), limit: Whole.max(500).default(50) }),
    response: z.object({ entries: z.array(AuditEntry), next: Count.nullable().describe("For `before`.") }),
  },
  "GET /teams/:team/audit.csv": {
    summary: "All entries that match, as CSV",
    permission: "manage",
    rate: "costly",
    query: AuditFilter,
    response: "bytes",
  },
} as const satisfies RouteTable;
