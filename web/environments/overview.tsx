import type { ReactNode } from "react";
import type { Environment } from "../../protocol/environments.ts";
import { t } from "../language/text.ts";
import { ProblemNote } from "../ui/problem.tsx";
import { shortCommit } from "../ui/quantities.ts";
import { type Status, StatusText } from "../ui/status.tsx";
import { dateAndTime } from "../ui/time.tsx";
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

function describeStandby({ standby, published }: Environment): string {
  if (!published) return t("Once published, Codex stands ready here for the next task.");
  if (!standby) return t("None is running. The next task starts one, and another then stands ready.");
  const runner = t("the runner {name}", { name: standby.runner });
  if (standby.status === "failed") return t("Codex could not start on {runner}.", { runner });
  if (standby.status === "starting") return t("Codex is starting in a fresh sandbox on {runner}.", { runner });
  return t("Codex stands ready on {runner}. The next task takes it over.", { runner });
}

/** What the next task gets: the published build, and the app-server that stands ready on it. */
export function Overview({ environment }: { environment: Environment }): ReactNode {
  const { published, standby, nextRebuildAt } = environment;
  const commit = published?.base?.commit;
  return (
    <div className="flex flex-col gap-3">
      <div className="card flex flex-col divide-y @2xl:flex-row @2xl:divide-x @2xl:divide-y-0">
        {published ? (
          <Fact status={{ tone: "good", label: t("Build {number} is published", { number: published.number }) }}>
            {commit
              ? t("New tasks start from its snapshot, prepared at {commit}.", { commit: shortCommit(commit) })
              : t("New tasks start from its snapshot.")}{" "}
            {nextRebuildAt && t("It is rebuilt next on {time}.", { time: dateAndTime(nextRebuildAt) })}
          </Fact>
        ) : (
          <Fact status={{ tone: "pending", label: t("Not published") }}>
            {t("Tasks can start once a build is published.")}
          </Fact>
        )}
        <Fact status={statusOfStandby(environment)}>{describeStandby(environment)}</Fact>
      </div>
      {standby?.problem && <ProblemNote problem={standby.problem} />}
    </div>
  );
}
