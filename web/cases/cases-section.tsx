import { Play } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useLocation, useSearchParams } from "wouter";
import { casesHref } from "../../protocol/addresses.ts";
import type { Environment } from "../../protocol/environments.ts";
import { Section } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { Rows } from "../settings/rows.tsx";
import { useChange } from "../sync/change.ts";
import { client } from "../sync/client.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { useIsAdmin, useWorkRefusal } from "../together/rights.ts";
import { Button } from "../ui/button.tsx";
import { Actions } from "../ui/form.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { Switch } from "../ui/switch.tsx";
import { CaseRow } from "./case-row.tsx";
import { RunDialog } from "./run-dialog.tsx";
import { Runs } from "./runs.tsx";
import { useRuns } from "./use-runs.ts";

type Props = { environment: Environment };

function WaitingSwitch({ environment: { name, waitsForCases } }: Props): ReactNode {
  const input = { team: useTeam(), environment: name, body: { waitsForCases: !waitsForCases } };
  const change = useChange(
    (signal) => client.call("PUT /teams/:team/environments/:environment/publishing", { ...input, signal }),
    ["GET /teams/:team/environments"],
  );
  const label = t("Publishing waits for the cases");
  if (!useIsAdmin()) return waitsForCases && <p className="text-soft">{label}</p>;
  return (
    <>
      <Switch
        label={label}
        hint={t("A build or a rebuild goes live only once every case passes on it. A rollback never waits.")}
        checked={waitsForCases}
        busy={change.isPending}
        onChange={() => change.mutate()}
      />
      <ErrorNote error={change.error} />
    </>
  );
}

function RunControl({ environment: { name, published }, cases }: Props & { cases: number }): ReactNode {
  const [, navigate] = useLocation();
  const [isAsking, setAsking] = useState(false);
  const unready = published ? undefined : t("Not published");
  const refusal = useWorkRefusal() ?? (cases > 0 ? unready : t("Save a task as a case first."));
  return (
    <>
      <Actions remark={refusal}>
        <Button icon={Play} refusal={refusal} onClick={() => setAsking(true)}>
          {t("Run the cases")}
        </Button>
      </Actions>
      {isAsking && published && (
        <RunDialog
          environment={name}
          published={published}
          cases={cases}
          onStarted={({ number }) => {
            setAsking(false);
            navigate(casesHref(name, number), { replace: true });
          }}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}

export function CasesSection({ environment }: Props): ReactNode {
  const { name } = environment;
  const list = useRead("GET /teams/:team/environments/:environment/cases", { team: useTeam(), environment: name });
  const history = useRuns(name);
  const [search] = useSearchParams();
  const anchor = useRef<HTMLDivElement>(null);
  const wanted = list.data && history.data ? search.get("run") : null;
  useEffect(() => {
    if (wanted !== null) anchor.current?.scrollIntoView();
  }, [wanted]);

  return (
    <div ref={anchor} className="scroll-mt-4">
      <Section title={t("Cases")} description={t("Saved tasks to run again on a new build, model or skill set.")}>
        {list.data && history.data ? (
          <div className="grid items-start gap-x-8 gap-y-4 @4xl:grid-cols-[3fr_2fr]">
            <div className="flex min-w-0 flex-col gap-3">
              <RunControl environment={environment} cases={list.data.cases.length} />
              <ErrorNote error={history.error} retry={history.refetch} />
              <Runs environment={name} runs={history.data.runs} />
            </div>
            <div className="flex min-w-0 flex-col gap-3">
              <WaitingSwitch environment={environment} />
              <Rows label={t("Cases")} empty={t("None yet. In a task's menu, choose “Save as a case”.")}>
                {list.data.cases.map((saved) => (
                  <CaseRow key={saved.id} saved={saved} />
                ))}
              </Rows>
            </div>
          </div>
        ) : (
          <Pending query={list.data ? history : list} />
        )}
      </Section>
    </div>
  );
}
