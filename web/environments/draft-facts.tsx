import { Fragment, type ReactNode } from "react";
import { writeDotenv } from "../../protocol/dotenv.ts";
import type { EnvironmentSpec } from "../../protocol/environment-spec.ts";
import { t } from "../language/text.ts";
import { formOf } from "./draft-form.ts";
import { MODES } from "./network-fields.tsx";

/** A draft, for somebody who may not change it. What is left to its default is not listed. */
export function DraftFacts({ draft }: { draft: EnvironmentSpec }): ReactNode {
  const form = formOf(draft);
  const facts = [
    [t("Git URL"), draft.repositories.map(({ url, branch }) => (branch ? `${url} (${branch})` : url)).join("\n")],
    [t("Setup script"), form.setup],
    [t("Checks"), form.checks.join("\n")],
    [t("Variables"), writeDotenv(draft.variables)],
    [t("Services"), form.services.map(({ name, command }) => `${name}: ${command}`).join("\n")],
    [t("Maintenance script"), form.maintenance],
    [t("Tasks and checks may reach"), MODES[form.taskNetwork].name],
    [t("Setup may reach"), MODES[form.buildNetwork].name],
    [t("Allowed hosts"), form.hosts],
    [t("Turn time limit"), form.turnMinutes && t("{count}m", { count: form.turnMinutes })],
    [t("Build time limit"), form.buildMinutes && t("{count}m", { count: form.buildMinutes })],
    [t("Rebuild schedule"), form.schedule],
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
