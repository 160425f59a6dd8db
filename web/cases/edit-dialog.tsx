import { type ReactNode, useState } from "react";
import type { Case, CaseSummary } from "../../protocol/cases.ts";
import { t } from "../language/text.ts";
import { ChangeDialog } from "../settings/change-dialog.tsx";
import { client } from "../sync/client.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Field } from "../ui/field.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { CaseChecks, filled } from "./case-checks.tsx";
import { STALE_CASES } from "./freshness.ts";

type Props<Of> = { saved: Of; onClose(): void };

function CaseForm({ saved, onClose }: Props<Case>): ReactNode {
  const address = { team: useTeam(), environment: saved.environment, case: saved.id };
  const [form, setForm] = useState(saved);
  const edit = (change: Partial<Case>): void => setForm({ ...form, ...change });
  const { name, prompt, checks, branch, commit, directory } = form;
  const start = branch !== null && commit !== null && { branch, commit: commit.trim() };
  const body = { name, prompt, checks: filled(checks), directory, ...start };
  return (
    <ChangeDialog
      title={t("Edit the case")}
      action={t("Save")}
      send={(signal) =>
        client.call("PATCH /teams/:team/environments/:environment/cases/:case", { ...address, body, signal })
      }
      stale={[...STALE_CASES, "GET /teams/:team/environments/:environment/cases/:case"]}
      onClose={onClose}
    >
      <p className="-mt-2 text-soft">{t("If you change more than its name, the next run counts it as new.")}</p>
      <Field required label={t("Name")} value={name} onValue={(name) => edit({ name })} />
      <Field required multiline="prose" label={t("Prompt")} value={prompt} onValue={(prompt) => edit({ prompt })} />
      <CaseChecks rows={checks} onChange={(checks) => edit({ checks })} />
      <Disclosure summary={t("Where it starts")}>
        <div className="flex flex-col gap-4 pt-2">
          {start && (
            <>
              <Field label={t("Branch")} value={start.branch} onValue={(branch) => edit({ branch })} />
              <Field label={t("Starting commit")} value={start.commit} onValue={(commit) => edit({ commit })} />
            </>
          )}
          <Field label={t("Working directory")} value={directory} onValue={(directory) => edit({ directory })} />
        </div>
      </Disclosure>
    </ChangeDialog>
  );
}

export function EditCaseDialog({ saved: { id, environment }, onClose }: Props<CaseSummary>): ReactNode {
  const address = { team: useTeam(), environment, case: id };
  const query = useRead("GET /teams/:team/environments/:environment/cases/:case", address);
  if (query.data && query.isFetchedAfterMount) return <CaseForm saved={query.data} onClose={onClose} />;
  return (
    <Dialog title={t("Edit the case")} onClose={onClose}>
      <Pending query={query} />
    </Dialog>
  );
}
