import type { CaseResult, CaseRunSummary, Change, Conditions } from "../../protocol/cases.ts";
import { effortLabel } from "../composer/settings.ts";
import { t } from "../language/text.ts";
import type { Status } from "../ui/status.tsx";

/** Of a run, and of a case in it. */
export const STATUSES: Record<CaseResult["status"], Status> = {
  waiting: { tone: "pending", label: t("Waiting @case") },
  running: { tone: "active", label: t("Running") },
  passed: { tone: "good", label: t("Passed") },
  failed: { tone: "bad", label: t("Failed") },
  cancelled: { tone: "stopped", label: t("Cancelled") },
};

export const CHANGES: Record<Change, { label: string; className: string }> = {
  regressed: { label: t("Regressed"), className: "font-medium text-bad" },
  fixed: { label: t("Fixed"), className: "font-medium text-good" },
  same: { label: t("Same"), className: "text-soft" },
  new: { label: t("New @case"), className: "text-soft" },
};

function describeSkills(skills: string[]): string {
  return skills.length > 0 ? t("Skills: {names}", { names: skills.join(", ") }) : t("No skills");
}

export function describeConditions({ build, model, effort, skills }: Conditions): string {
  const parts = [t("Build {number}", { number: build }), model, effort && effortLabel(effort)];
  return [...parts, skills && describeSkills(skills)].filter(Boolean).join(" · ");
}

export function describeCounts({ counts }: CaseRunSummary): string {
  const parts = [
    t("{passed} of {count} passed", { passed: counts.passed, count: counts.cases }),
    counts.regressed > 0 && t("{count} regressed", { count: counts.regressed }),
    counts.fixed > 0 && t("{count} fixed", { count: counts.fixed }),
    counts.new > 0 && t("{count} new", { count: counts.new }),
  ];
  return parts.filter(Boolean).join(" · ");
}

export function describePublication({ publication, build: number }: CaseRunSummary): string | undefined {
  if (publication === "waiting") return t("Build {number} goes live once every case has passed.", { number });
  if (publication === "published") return t("Build {number} went live after this run.", { number });
  return publication === "withheld" ? t("This run did not publish build {number}.", { number }) : undefined;
}
