import type { ReactNode } from "react";
import type { Check } from "../../protocol/checks.ts";
import { t } from "../language/text.ts";
import { Disclosure } from "../ui/disclosure.tsx";
import { duration } from "../ui/quantities.ts";
import { type Status, StatusIcon } from "../ui/status.tsx";
import { Output } from "./later.tsx";

const STATUSES: Record<Check["status"], Status> = {
  running: { tone: "active", label: t("Running") },
  passed: { tone: "good", label: t("Passed") },
  failed: { tone: "bad", label: t("Failed") },
  skipped: { tone: "pending", label: t("Skipped") },
  stale: { tone: "attention", label: t("Stale") },
};

export function CheckRow({ check, output, cut }: { check: Check; output?: string; cut?: ReactNode }): ReactNode {
  const status = STATUSES[check.status];
  const facts = [
    status.label,
    check.exitCode && t("exit {code}", { code: String(check.exitCode) }),
    check.durationMs && duration(check.durationMs),
  ];
  const summary = (
    <>
      <StatusIcon tone={status.tone} label={t("Check")} />
      <span className="flex-1 truncate font-mono text-xs text-ink">{check.command}</span>
      <span className={`shrink-0 text-xs ${check.status === "failed" ? "text-bad" : ""}`}>
        {facts.filter(Boolean).join(" · ")}
      </span>
    </>
  );
  return (
    <Disclosure summary={summary} className="px-3">
      {output && (
        <div className="px-3 pt-1 pb-2">
          <div className="overflow-hidden rounded-md border bg-sunken">
            <Output label={t("Output of {command}", { command: check.command })} text={output} />
          </div>
          {cut}
        </div>
      )}
    </Disclosure>
  );
}
