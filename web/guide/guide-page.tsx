import { Eye } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { Environment } from "../../protocol/environments.ts";
import type { ModelConnection } from "../../protocol/models.ts";
import { newTaskDraft } from "../composer/draft.ts";
import { BuildLog } from "../environments/build-log.tsx";
import { DraftEditor } from "../environments/draft-editor.tsx";
import { NewEnvironmentForm } from "../environments/new-environment-form.tsx";
import { PublishControl } from "../environments/publishing.tsx";
import { isScripted, statusOfStandby } from "../environments/status.ts";
import { Page } from "../frame/page.tsx";
import { useThumbBar } from "../frame/viewport.ts";
import { t } from "../language/text.ts";
import { describeConnection } from "../model/connection.ts";
import { ModelSetup } from "../model/model-setup.tsx";
import { taskConnection } from "../model/task-connection.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { useStore } from "../sync/store.ts";
import { taskList } from "../sync/team.ts";
import { NewTaskForm, useOpeningWhenCreated } from "../tasks/new-task-form.tsx";
import { useIsAdmin, useWorkRefusal } from "../together/rights.ts";
import { Disclosure } from "../ui/disclosure.tsx";
import { Empty, Pending } from "../ui/placeholder.tsx";
import { ProblemNote } from "../ui/problem.tsx";
import { GuideStep } from "./guide-step.tsx";
import { findSample } from "./trial.ts";
import { TrialCard } from "./trial-card.tsx";

function FirstEnvironment({ environment }: { environment: Environment }): ReactNode {
  const build = environment.newestBuild;
  const needsEditing = !build || build.status === "failed";
  return (
    <>
      {build && <BuildLog key={build.id} build={build} className="h-56" />}
      <PublishControl environment={environment} />
      {environment.standby?.problem && <ProblemNote problem={environment.standby.problem} />}
      <Disclosure key={String(needsEditing)} summary={t("Edit the draft")} initiallyOpen={needsEditing}>
        <DraftEditor environment={environment} />
      </Disclosure>
    </>
  );
}

/** A phone's keyboard brings only the field into view, and would cover Send. */
function FirstTask({ environments }: { environments: Environment[] }): ReactNode {
  const form = useRef<HTMLDivElement>(null);
  const hasRoom = useThumbBar();
  useEffect(() => {
    if (!hasRoom && form.current?.contains(document.activeElement)) form.current.scrollIntoView({ block: "nearest" });
  }, [hasRoom]);
  return (
    <div ref={form} className="flex scroll-mb-2 flex-col gap-3">
      <NewTaskForm environments={environments} />
    </div>
  );
}

function describeEnvironment(environment: Environment | undefined): string {
  if (!environment) return t("A repository with its dependencies installed.");
  if (!environment.published) return t("Build {name}, then publish it.", { name: environment.name });
  return t("{name} is published · {status}", { name: environment.name, status: statusOfStandby(environment).label });
}

type StepsProps = { connection: ModelConnection | null; environments: Environment[] };

/** Nothing about the guide is stored: each step is done when the thing that it makes exists. */
function Steps({ connection, environments }: StepsProps): ReactNode {
  // The last step closes, form and all, as soon as the list has the task, which can be before the edge has answered.
  useOpeningWhenCreated(newTaskDraft(useTeam()));
  const isAdmin = useIsAdmin();
  const hasTask = useStore(taskList)?.tasks.some((task) => !task.scriptedModel) ?? false;
  const own = environments.filter((environment) => !isScripted(environment));
  const published = own.filter((environment) => environment.published);
  const environment = published[0] ?? own[0];
  const done = [connection !== null, published.length > 0, hasTask];
  const step = (number: number) => ({ number, done: !!done[number - 1], current: done.indexOf(false) === number - 1 });

  return (
    <ol className="card min-w-0 divide-y">
      <GuideStep
        {...step(1)}
        title={t("Connect a model")}
        summary={connection ? describeConnection(connection) : t("With an API key of OpenAI or a compatible provider.")}
      >
        <ModelSetup connection={connection} />
      </GuideStep>
      <GuideStep {...step(2)} title={t("Publish an environment")} summary={describeEnvironment(environment)}>
        {!isAdmin && <p>{t("Only an admin can create, change or publish an environment.")}</p>}
        {isAdmin && (environment ? <FirstEnvironment environment={environment} /> : <NewEnvironmentForm />)}
      </GuideStep>
      <GuideStep
        {...step(3)}
        title={t("Start your first task")}
        summary={t("It keeps working when you close this page.")}
      >
        <FirstTask environments={published} />
      </GuideStep>
    </ol>
  );
}

export default function GuidePage(): ReactNode {
  const team = useTeam();
  const model = useRead("GET /teams/:team/connections", { team });
  const list = useRead("GET /teams/:team/environments", { team });
  const isAdmin = useIsAdmin();
  if (useWorkRefusal()) {
    return (
      <Page title={t("Get started")}>
        <Empty icon={Eye} title={t("Follow the team's work")}>
          {t("As a viewer, you can read what the team shares. An admin can make you a member.")}
        </Empty>
      </Page>
    );
  }
  const connection = taskConnection(model.data?.connections ?? []);
  // Preparing the sample makes an environment.
  const hasTrial = isAdmin || Boolean(findSample(list.data?.environments ?? [])?.published);
  return (
    <Page width="wide" title={t("Get started")}>
      {model.data && list.data ? (
        <div className="mx-auto flex w-full max-w-5xl flex-col gap-6 md:pt-4">
          <div>
            <h2 className="text-xl font-semibold tracking-tight">{t("Welcome to Slipway")}</h2>
            <p className="mt-1 text-base text-soft">
              {t("Three steps, and Codex is working on your code in its own sandbox.")}
            </p>
          </div>
          <div className={`grid items-start gap-5 ${hasTrial ? "@4xl:grid-cols-[minmax(0,1fr)_19rem]" : ""}`}>
            <Steps connection={connection} environments={list.data.environments} />
            {/* Somebody without a key must not have to scroll to find the trial. */}
            {hasTrial && (
              <div className={connection ? "" : "@max-4xl:order-first"}>
                <TrialCard environments={list.data.environments} />
              </div>
            )}
          </div>
        </div>
      ) : (
        <Pending query={model.data ? list : model} />
      )}
    </Page>
  );
}
