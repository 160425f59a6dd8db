import { z } from "zod";
import { EnvironmentName } from "./environments.ts";
import { limits } from "./limits.ts";
import { Usage } from "./tasks.ts";
import { Count, Id } from "./values.ts";

/** Whose turn it is, and whether their own connection pays for it instead of the team's. */
export const Payer = z.object({ person: Id, personal: z.boolean() });
export type Payer = z.infer<typeof Payer>;

/** One model request. */
export const Use = z.object({ ...Payer.shape, ...Usage.shape, model: z.string().max(200) });
export type Use = z.infer<typeof Use>;

const Dollars = z.number().min(0).max(1e9);

export const Price = z.strictObject({
  model: z.string().trim().min(1, "is empty").max(200).describe("`*` stands for every model that is not listed."),
  input: Dollars.describe("Dollars for a million tokens."),
  cachedInput: Dollars.optional().describe("The default is the price of input."),
  output: Dollars,
});
export type Price = z.infer<typeof Price>;

export const Prices = z.strictObject({
  prices: z
    .array(Price)
    .max(limits.prices)
    .refine((prices) => new Set(prices.map(({ model }) => model)).size === prices.length, "lists a model twice"),
});

export const Limit = z.strictObject({
  dollars: Dollars.nullable().optional().describe("In a calendar month, by UTC."),
  tokens: Count.nullable().optional().describe("In a calendar month: input and output together."),
  turns: z.number().int().min(1).nullable().optional().describe("Turns that run at once."),
});
export type Limit = z.infer<typeof Limit>;

export const Limits = z.strictObject({
  team: Limit.default({}).describe("For all together."),
  member: Limit.default({}).describe("For each person."),
  people: z
    .record(Id, Limit)
    .refine((people) => Object.keys(people).length <= limits.members, `has more than ${limits.members} entries`)
    .default({})
    .describe("By id. A part that is given here replaces that of `member`, and null lifts it."),
});
export type Limits = z.infer<typeof Limits>;

/** How a budget stands this month. What personal connections paid for does not count. */
export const Budget = z.object({
  of: z.enum(["team", "person"]),
  unit: z.enum(["dollars", "tokens"]),
  limit: z.number(),
  spent: z.number(),
});
export type Budget = z.infer<typeof Budget>;

/** The budgets that bind a turn. What is `spent` leaves out the turn's own use, which its gateway counts. */
export const Allowance = z.object({ budgets: z.array(Budget), prices: z.array(Price) });

export const UsageFilter = z.object({
  from: z.iso.date().optional().describe("The first day, in UTC. The default is the first of the last day's month."),
  to: z.iso.date().optional().describe("The last day. The default is today."),
  person: Id.optional().describe("Only owners and admins see the usage of others."),
  environment: EnvironmentName.optional(),
  model: z.string().max(200).optional(),
  task: Id.optional(),
});
export type UsageFilter = z.infer<typeof UsageFilter>;

export const Dimension = z.enum(["person", "environment", "model", "task"]);
export type Dimension = z.infer<typeof Dimension>;

export const Total = Usage.extend({
  requests: Count,
  dollars: z.number().describe("At today's prices, whichever connection paid."),
  personalDollars: z.number().describe("The part of that which personal connections paid."),
  unpricedTokens: Count.describe("Of models that have no price."),
});
export type Total = z.infer<typeof Total>;

export const UsageReport = z.object({
  from: z.string(),
  to: z.string(),
  total: Total,
  days: z.array(Total.extend({ day: z.string() })).describe("Those with any use, in order."),
  groups: z
    .array(Total.extend({ key: z.string().nullable(), name: z.string() }))
    .describe("The largest first. The null key has tasks that are private, deleted or past the 200 largest."),
});
export type UsageReport = z.infer<typeof UsageReport>;
