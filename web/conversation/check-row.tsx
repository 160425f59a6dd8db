import type { ReactNode } from "react";
import type { Check } from "../../protocol/checks.ts";
import { t } from "../language/text.ts";
import { Disclosure } from "../ui/disclosure.tsx";
import { duration } from "../ui/quantities.ts";
import { Badge, type Status, StatusIcon } from "../ui/status.tsx";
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
  const hasExit = check.exitCode || (check.exitCode === 0 && check.status === "stale");
  const facts = [
    status.label,
    hasExit && t("exit {code}", { code: String(check.exitCode) }),
    check.durationMs && duration(check.durationMs),
  ];
  const receipt = [
    check.failedBefore !== undefined &&
      (check.failedBefore ? t("It also failed before this task.") : t("It passed before this task.")),
    check.tree && t("Ran on the tree {tree}.", { tree: check.tree.slice(0, 12) }),
  ].filter(Boolean);
  const summary = (
    <>
      <StatusIcon tone={status.tone} label={t("Check")} />
      <span className="flex-1 truncate font-mono text-xs text-ink">{check.command}</span>
      {check.failedBefore && <Badge>{t("Failed before")}</Badge>}
      <span className={`shrink-0 text-xs ${check.status === "failed" ? "text-bad" : ""}`}>
        {facts.filter(Boolean).join(" · ")}
      </span>
    </>
  );
  return (
    <Disclosure summary={summary} className="px-3">
      {(output || receipt.length > 0) && (
        <div className="flex flex-col gap-1 px-3 pt-1 pb-2">
          {output && (
            <div className="overflow-hidden rounded-md border bg-sunken">
              <Output label={t("Output of {command}", { command: check.command })} text={output} />
            </div>
          )}
          {cut}
          <p className="text-xs text-soft empty:hidden">{receipt.join(" ") || null}</p>
        </div>
      )}
    </Disclosure>
  );
}
