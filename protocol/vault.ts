import { z } from "zod";
import { parseHostRule } from "./hosts.ts";
import { limits } from "./limits.ts";
import { HostPattern } from "./network.ts";
import { NO_OUTFIT, type Outfit } from "./outfit.ts";
import { Person, Time } from "./values.ts";
import { VariableName, VariableText } from "./variables.ts";

export const ValueScope = z.enum(["team", "environment", "personal"]);
export type ValueScope = z.infer<typeof ValueScope>;

export const ValueKind = z.enum(["variable", "setup", "network", "repository"]);
export type ValueKind = z.infer<typeof ValueKind>;

/** Anything shorter occurs by chance in files and responses, so it could be neither searched for nor masked. */
const Secret = VariableText.trim().min(limits.shortestSecret, `is shorter than ${limits.shortestSecret} characters`);

export const HeaderSecret = Secret.regex(/^[\x20-\x7e]*$/, "must be one line of ASCII, since it is sent in a header");

export const NewValue = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("variable"), name: VariableName, value: VariableText }),
  z.strictObject({ kind: z.literal("setup"), name: VariableName, value: Secret }),
  z.strictObject({
    kind: z.literal("network"),
    name: VariableName,
    value: HeaderSecret,
    hosts: z.array(HostPattern).min(1, "must name a host").max(limits.secretHosts),
  }),
  z.strictObject({
    kind: z.literal("repository"),
    name: z.string().trim().toLowerCase().max(300).refine(parseHostRule, "must be a host, such as github.com"),
    value: HeaderSecret.describe("A token, or USER:TOKEN."),
  }),
]);
export type NewValue = z.infer<typeof NewValue>;

export const NewValues = z.strictObject({
  values: z.array(NewValue).min(1).max(limits.values).describe("Each replaces the one of its name."),
});

export const Value = z.object({
  scope: ValueScope,
  kind: ValueKind,
  name: z.string(),
  value: z.string().nullable().describe("Null for a secret, and for a variable whose master key is lost."),
  hosts: z.array(z.string()),
  updatedBy: Person,
  updatedAt: Time,
});
export type Value = z.infer<typeof Value>;

export const Values = z.object({ values: z.array(Value) });

export type NetworkSecret = { name: string; placeholder: string; value: string; hosts: string[] };

/** What one task or build is given besides its version. It can change at any time, and is never written to a disk. */
export type Provisions = {
  /** They go over the version's own, and include the placeholders. */
  variables: Record<string, string>;
  networkSecrets: NetworkSecret[];
  /** Only a build gets any. */
  setupSecrets: Record<string, string>;
  /** By origin, or by origin and owner, as `https://github.com/acme` in lower case. */
  repositoryTokens: Record<string, string>;
  /** Hosts that an admin has allowed at once, for every version. */
  grantedHosts: string[];
  outfit: Outfit;
};

export const NO_PROVISIONS: Provisions = {
  variables: {},
  networkSecrets: [],
  setupSecrets: {},
  repositoryTokens: {},
  grantedHosts: [],
  outfit: NO_OUTFIT,
};
