import { z } from "zod";
import { Count, Id, Person, Time } from "./values.ts";

/** Every action that the audit log knows, and its category. */
export const AUDIT_ACTIONS = {
  signedIn: "signIns",
  signedOut: "signIns",
  methodAdded: "signIns",
  memberJoined: "membership",
  memberChanged: "membership",
  memberRemoved: "membership",
  memberLeft: "membership",
  serviceAccountCreated: "membership",
  invitationCreated: "membership",
  invitationWithdrawn: "membership",
  environmentLimited: "membership",
  tokenCreated: "secrets",
  tokenRevoked: "secrets",
  connectionSaved: "secrets",
  connectionDeleted: "secrets",
  enrolmentTokenCreated: "secrets",
  valueSaved: "secrets",
  valueDeleted: "secrets",
  forgeConnected: "secrets",
  forgeDisconnected: "secrets",
  linearConnected: "secrets",
  linearDisconnected: "secrets",
  accountLinked: "secrets",
  accountUnlinked: "secrets",
  automationSecretReplaced: "secrets",
  webhookSecretRotated: "secrets",
  environmentChanged: "publishing",
  environmentPublished: "publishing",
  environmentDeleted: "publishing",
  caseSaved: "publishing",
  caseChanged: "publishing",
  caseDeleted: "publishing",
  casesOverridden: "publishing",
  hostAllowed: "publishing",
  requestAnswered: "approvals",
  taskPushed: "pushes",
  taskShared: "tasks",
  taskUnshared: "tasks",
  taskTakenOver: "tasks",
  taskDeleted: "tasks",
  teamChanged: "settings",
  teamExported: "settings",
  limitsChanged: "settings",
  pricesChanged: "settings",
  automationAdded: "settings",
  automationChanged: "settings",
  automationDeleted: "settings",
  coordinatorChanged: "settings",
  runnerRevoked: "settings",
  webhookAdded: "settings",
  webhookChanged: "settings",
  webhookDeleted: "settings",
} as const;
export type AuditAction = keyof typeof AUDIT_ACTIONS;

export const AuditEntry = z.object({
  id: Count,
  at: Time,
  actor: Person,
  action: z.enum(Object.keys(AUDIT_ACTIONS) as AuditAction[]),
  subject: z.string().describe("What it was done to. Empty for a private task."),
  task: Id.nullable().describe("Null for a private task."),
  address: z.string().nullable().describe("The client's IP address, where a request did it."),
});
export type AuditEntry = z.infer<typeof AuditEntry>;

export const AuditFilter = z.object({
  category: z.enum([...new Set(Object.values(AUDIT_ACTIONS))]).optional(),
  person: Id.optional(),
  text: z.string().max(200).optional().describe("A piece of the subject."),
  from: z.iso.date().optional().describe("The first day, in UTC."),
  to: z.iso.date().optional().describe("The last day."),
});
export type AuditFilter = z.infer<typeof AuditFilter>;
