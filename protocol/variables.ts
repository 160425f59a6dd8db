import { z } from "zod";
import { limits } from "./limits.ts";
import { textWithoutNul } from "./values.ts";

/** The sandbox depends on its own values of these. */
const RESERVED = /^(HOME|PATH|CODEX_HOME|(HTTPS?|ALL|NO)_PROXY|(https?|all|no)_proxy)$/;

export const VariableName = z
  .string()
  .regex(/^[A-Za-z_]\w{0,199}$/, "is not a variable name; use letters, digits and underscores")
  .refine((name) => !RESERVED.test(name), "is set by Slipway; to extend PATH, export it in the setup script");

export const VariableText = textWithoutNul(limits.variableCharacters);

export const Variables = z
  .record(VariableName, VariableText, {
    error: (issue) => (issue.code === "invalid_key" ? issue.issues[0]?.message : undefined),
  })
  .refine((all) => Object.keys(all).length <= limits.variables, `has more than ${limits.variables} entries`);
