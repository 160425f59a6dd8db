import { Braces, GitBranch, Hammer, KeyRound, type LucideIcon } from "lucide-react";
import type { ValueKind, ValueScope } from "../../protocol/vault.ts";
import { t } from "../language/text.ts";

/** `protection` says who can and who cannot read a value of the kind. */
export const KINDS: Record<ValueKind, { name: string; icon: LucideIcon; protection: string }> = {
  variable: {
    name: t("Variable"),
    icon: Braces,
    protection: t("Not protected. Every program in a task can read it, and so can the agent and the model."),
  },
  setup: {
    name: t("Setup secret"),
    icon: Hammer,
    protection: t(
      "Tasks never have it. The setup script can read it, and so can all that setup runs. A build that leaves it on disk fails.",
    ),
  },
  network: {
    name: t("Network secret"),
    icon: KeyRound,
    protection: t(
      "Tasks and builds get only a placeholder, which the proxy swaps in HTTPS headers for the secret's own hosts. They cannot read it, but can do there whatever it allows.",
    ),
  },
  repository: {
    name: t("Repository token"),
    icon: GitBranch,
    protection: t(
      "The runner fetches private repositories of this host with it. It never enters a sandbox, and a task can only fetch.",
    ),
  },
};

export function kindsIn(scope: ValueScope): ValueKind[] {
  return scope === "personal" ? ["variable", "setup", "network"] : ["variable", "setup", "network", "repository"];
}

export const PATHS = {
  team: "values",
  environment: "environments/:environment/values",
  personal: "personal-values",
} as const;

export type Shelf = { scope: ValueScope; team: string; environment: string };
