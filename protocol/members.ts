import { z } from "zod";
import { Name, RoleSchema } from "./accounts.ts";
import { limits } from "./limits.ts";
import { Count, Id, Person, Time } from "./values.ts";

const Most = z.number().int().min(0).max(1_000_000).nullable();

/** What the operator lets a team have. Null is no limit. */
export const Quota = z.strictObject({
  turns: Most.describe("Turns that run at once."),
  members: Most,
  environments: Most,
});
export type Quota = z.infer<typeof Quota>;

const RetentionDays = z
  .number()
  .int()
  .min(1)
  .max(3650)
  .nullable()
  .describe("An idle task is deleted after this many days without activity. Null keeps all.");

export const Team = z.object({
  id: Id,
  name: z.string(),
  retentionDays: RetentionDays,
  quota: Quota,
  vouched: z.boolean().describe("The runners of the operator's own team serve it too, embedded ones included."),
  host: z.boolean().describe("It is the operator's own team, which cannot be deleted."),
  createdAt: Time,
});
export type Team = z.infer<typeof Team>;

export const TeamChange = z.strictObject({ name: Name.optional(), retentionDays: RetentionDays.optional() });

/** A team, as the operator sees it. */
export const TeamOverview = Team.extend({
  owners: z.array(z.string()),
  members: Count,
  environments: Count,
  tasks: Count,
  runningTurns: Count,
  monthTokens: Count.describe("Paid by the team's own connection."),
});
export type TeamOverview = z.infer<typeof TeamOverview>;

export const Member = Person.extend({
  role: RoleSchema,
  email: z.string().nullable(),
  service: z.boolean().describe("A service account, which has only tokens."),
  createdAt: Time,
});
export type Member = z.infer<typeof Member>;

export const NewInvitation = z.strictObject({
  role: RoleSchema.default("member"),
  note: Name.optional().describe("Whom it is for."),
  uses: z.number().int().min(1).max(limits.members).default(1).describe("How many people can join by it."),
});

export const Invitation = z.object({
  id: Id,
  role: RoleSchema,
  note: z.string().nullable(),
  uses: Count.describe("Those that are left."),
  createdBy: Person,
  expiresAt: Time,
});
export type Invitation = z.infer<typeof Invitation>;
