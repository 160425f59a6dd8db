import type { ReactNode } from "react";
import type { Environment } from "../../protocol/environments.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { ProblemNote } from "../ui/problem.tsx";
import { shortCommit } from "../ui/quantities.ts";
import { type Status, StatusText } from "../ui/status.tsx";
import { statusOfStandby } from "./status.ts";

function Fact({ status, children }: { status: Status; children: ReactNode }): ReactNode {
  return (
    <div className="min-w-0 flex-1 px-4 py-3">
      <p role="status" className="flex font-medium">
        <StatusText {...status} />
      </p>
      <p className="mt-0.5 ml-5.5 text-soft wrap-anywhere">{children}</p>
    </div>
  );
}

function describeStandby({ standby, published }: Environment, runner: string): string {
  if (!published) return "Once published, Codex stands ready here for the next task.";
  if (!standby) return "None is running. The next task starts one, and another then stands ready.";
  if (standby.status === "failed") return `Codex could not start on ${runner}.`;
  if (standby.status === "starting") return `Codex is starting in a fresh sandbox on ${runner}.`;
  return `Codex stands ready on ${runner}. The next task takes it over.`;
}

/** What the next task gets: the published build, and the app-server that stands ready on it. */
export function Overview({ environment }: { environment: Environment }): ReactNode {
  const { published, standby } = environment;
  const runners = useRead("GET /teams/:team/runners", { team: useTeam() }).data?.runners;
  const runner = runners?.find(({ id }) => id === standby?.runner);
  const prepared = published?.base?.commit && `, prepared at ${shortCommit(published.base.commit)}`;
  return (
    <div className="flex flex-col gap-3">
      <div className="card flex flex-col divide-y @2xl:flex-row @2xl:divide-x @2xl:divide-y-0">
        {published ? (
          <Fact status={{ tone: "good", label: `Build ${published.number} is published` }}>
            New tasks start from its snapshot{prepared}.
          </Fact>
        ) : (
          <Fact status={{ tone: "pending", label: "Not published" }}>Tasks can start once a build is published.</Fact>
        )}
        <Fact status={statusOfStandby(environment)}>
          {describeStandby(environment, runner ? `the runner ${runner.name}` : "a runner")}
        </Fact>
      </div>
      {standby?.problem && <ProblemNote problem={standby.problem} />}
    </div>
  );
}
