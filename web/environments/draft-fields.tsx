import type { ReactNode } from "react";
import { RepositoryBranches, RepositoryChoices } from "../forges/choices.tsx";
import { t } from "../language/text.ts";
import { Disclosure } from "../ui/disclosure.tsx";
import { EditableRows } from "../ui/editable-rows.tsx";
import { Field, Input } from "../ui/field.tsx";
import { CheckFields, VariableFields } from "./check-fields.tsx";
import { type DraftForm, EMPTY_FORM, type FormProps } from "./draft-form.ts";
import { NetworkFields } from "./network-fields.tsx";
import { PlacementFields } from "./placement-fields.tsx";
import { ServiceFields, TimeFields } from "./upkeep-fields.tsx";

type FoldProps = { summary: string; form: DraftForm; parts: (keyof DraftForm)[]; children: ReactNode };

/** It opens by itself once one of its parts has something in it. */
function Fold({ summary, form, parts, children }: FoldProps): ReactNode {
  const isUsed = parts.some((part) => JSON.stringify(form[part]) !== JSON.stringify(EMPTY_FORM[part]));
  return (
    <Disclosure summary={summary} initiallyOpen={isUsed}>
      <div className="mt-2 mb-4 flex flex-col gap-5">{children}</div>
    </Disclosure>
  );
}

function RepositoryFields({ form, edit }: FormProps): ReactNode {
  return (
    <>
      <Field
        label={t("Branch")}
        placeholder={t("The remote's default")}
        list="branches"
        value={form.branch}
        onValue={(branch) => edit({ branch })}
      />
      <RepositoryBranches id="branches" url={form.url.trim()} />
      <EditableRows
        add={t("Add a repository")}
        remove={(number) => t("Remove repository {number}", { number: number + 1 })}
        legend={t("More repositories")}
        hint={t("Each is cloned beside the first, and its changes are part of the task's.")}
        rows={form.otherRepositories}
        blank={{ url: "", branch: "" }}
        onChange={(otherRepositories) => edit({ otherRepositories })}
      >
        {({ url, branch }, number, replace) => (
          <>
            <Input
              aria-label={t("URL of repository {number}", { number: number + 1 })}
              placeholder="https://github.com/owner/library"
              list="repositories"
              value={url}
              onChange={(event) => replace({ url: event.target.value, branch })}
            />
            <Input
              aria-label={t("Branch of repository {number}", { number: number + 1 })}
              placeholder={t("Branch")}
              className="max-w-28"
              list={`branches-${number}`}
              value={branch}
              onChange={(event) => replace({ url, branch: event.target.value })}
            />
            <RepositoryBranches id={`branches-${number}`} url={url.trim()} />
          </>
        )}
      </EditableRows>
    </>
  );
}

type DraftFieldsProps = FormProps & {
  /** Shown below the setup script. */
  help: ReactNode;
  /** Shown between the repository and the setup script. */
  children?: ReactNode;
};

export function DraftFields({ help, children, ...props }: DraftFieldsProps): ReactNode {
  const { form, edit } = props;
  return (
    <>
      <Field
        label={t("Git URL")}
        hint={t("Leave it empty for documents and analysis without a repository.")}
        inputMode="url"
        placeholder="https://github.com/owner/repository"
        list="repositories"
        value={form.url}
        onValue={(url) => edit({ url })}
      />
      <RepositoryChoices id="repositories" />
      {children}
      <Field
        label={t("Setup script")}
        hint={t("Bash, run once in the repository. Every task starts from what it leaves behind.")}
        multiline="code"
        placeholder="npm ci"
        className="min-h-24"
        value={form.setup}
        onValue={(setup) => edit({ setup })}
      />
      {help}
      <div className="flex flex-col">
        <Fold summary={t("Checks and variables")} form={form} parts={["checks", "variables"]}>
          <CheckFields {...props} />
          <VariableFields {...props} />
        </Fold>
        <Fold summary={t("Network")} form={form} parts={["taskNetwork", "buildNetwork", "hosts"]}>
          <NetworkFields {...props} />
        </Fold>
        <Fold summary={t("Services and maintenance")} form={form} parts={["services", "maintenance"]}>
          <ServiceFields {...props} />
        </Fold>
        <Fold summary={t("Branch and more repositories")} form={form} parts={["branch", "otherRepositories"]}>
          <RepositoryFields {...props} />
        </Fold>
        <Fold summary={t("Time limits and rebuilds")} form={form} parts={["turnMinutes", "buildMinutes", "schedule"]}>
          <TimeFields {...props} />
        </Fold>
        <PlacementFields {...props} />
      </div>
    </>
  );
}
