import { type ReactNode, useEffect, useState } from "react";
import type { Problem } from "../../protocol/errors.ts";
import { t } from "../language/text.ts";
import { ProblemNote } from "../ui/problem.tsx";
import { dropParameters } from "./visit.ts";

const UNFINISHED: Problem = {
  code: "sign_in_failed",
  message: t("The sign-in at the provider was not completed."),
  hint: t("It was cancelled, took too long or was begun in another browser. Try again."),
};

const KNOWN: Problem[] = [
  {
    code: "sign_up_closed",
    message: t("That account is not known here, and may not sign up."),
    hint: t("Ask an admin of your team for an invitation link."),
  },
  {
    code: "invitation_invalid",
    message: t("The invitation has been used or withdrawn, or has expired."),
    hint: t("Ask an admin of your team for an invitation link."),
  },
  {
    code: "identity_taken",
    message: t("That account already signs in to another account here."),
    hint: t("Sign in with it, and remove it there first."),
  },
  {
    code: "quota_reached",
    message: t("The team has as many members as it may have."),
    hint: t("Its owner can ask the operator for a larger quota."),
  },
  {
    code: "not_found",
    message: t("That provider is no longer offered."),
    hint: t("Try again, or choose another way to sign in."),
  },
];

/** Explains the `failed=CODE` with which a provider's callback returns. Anybody can write one, so it is never shown. */
export function ProviderFailure(): ReactNode {
  const [failed] = useState(() => new URLSearchParams(location.search).get("failed"));
  useEffect(() => dropParameters("failed"), []);
  return failed !== null && <ProblemNote problem={KNOWN.find(({ code }) => code === failed) ?? UNFINISHED} />;
}
