import { Fragment, type ReactNode } from "react";
import type { EnvironmentSpec } from "../../protocol/environment-spec.ts";
import { t } from "../language/text.ts";
import { formOf } from "./draft-form.ts";

/** A draft, for somebody who may not change it. What is left to its default is not listed. */
export function DraftFacts({ draft }: { draft: EnvironmentSpec }): ReactNode {
  const form = formOf(draft);
  const facts = [
    [t("Git URL"), form.url],
    [t("Setup script"), form.setup],
    [t("Checks"), form.checks.join("\n")],
    [t("Variables"), form.variables.map(({ name, value }) => `${name}=${value}`).join("\n")],
    [t("Allowed hosts"), form.hosts],
    [t("Turn time limit"), form.turnMinutes && t("{count}m", { count: form.turnMinutes })],
    [t("Base image"), form.image],
    [t("Memory"), form.memory],
    [t("CPUs"), form.cpus],
    [t("Processes"), form.processes],
    [t("Disk"), form.disk],
    [t("Runner labels"), form.runnerLabels],
  ];
  return (
    <dl className="card px-4 pb-4">
      {facts
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <Fragment key={name}>
            <dt className="mt-4 font-medium">{name}</dt>
            <dd className="mt-1 font-mono text-xs wrap-anywhere whitespace-pre-wrap">{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}
