import { ShieldBan } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { ruleFor } from "../../protocol/hosts.ts";
import type { BlockedHost } from "../../protocol/network.ts";
import { buildHref } from "../environments/addresses.ts";
import { BuildLabel } from "../environments/build-log.tsx";
import { PublishControl } from "../environments/publishing.tsx";
import { t } from "../language/text.ts";
import { AllowHost, BLOCK_REASONS } from "../network/host-list.tsx";
import { client } from "../sync/client.ts";
import { useCommand } from "../sync/commands.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { useIsAdmin } from "../together/rights.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { ErrorNote } from "../ui/problem.tsx";

const SENT_CHARACTERS = 6000;

type EnvironmentNoticeProps = { task: string; blocked?: BlockedHost | undefined; build?: string | undefined };

function Blocked({ environment, blocked }: { environment: string | undefined; blocked: BlockedHost }): ReactNode {
  return (
    <div
      role="note"
      className="my-1 flex flex-wrap items-center gap-x-2.5 gap-y-1 rounded-lg border border-warn/25 bg-warn/5 py-2 pr-2 pl-3"
    >
      <ShieldBan className="text-warn" />
      <p className="min-w-0 flex-1 basis-44 wrap-anywhere">
        <span className="font-medium">{t("{host} was blocked.", { host: ruleFor(blocked) })}</span>{" "}
        <span className="text-soft">{BLOCK_REASONS[blocked.reason]}</span>
      </p>
      {environment && <AllowHost environment={environment} blocked={blocked} />}
    </div>
  );
}

/** The clean build of what Codex proposed. */
function Proof({
  task,
  environment: name,
  build: id,
}: {
  task: string;
  environment: string;
  build: string;
}): ReactNode {
  const team = useTeam();
  const isAdmin = useIsAdmin();
  const environment = useRead("GET /teams/:team/environments", { team }).data?.environments.find(
    (each) => each.name === name,
  );
  const list = useRead("GET /teams/:team/environments/:environment/builds", { team, environment: name });
  const build = list.data?.builds.find((each) => each.id === id);
  const handBack = useCommand(task, async (envelope) => {
    const { entries } = await client.call("GET /teams/:team/builds/:build/entries", { team, build: id });
    const log = entries
      .map(({ text }) => text)
      .join("")
      .slice(-SENT_CHARACTERS)
      .toWellFormed();
    const prompt = `The clean build did not pass. Mend the two files. The end of its log:\n\n\`\`\`\n${log}\n\`\`\``;
    return client.call("POST /teams/:team/tasks/:task/messages", { ...envelope, body: { prompt } });
  });
  if (!build || !environment) return <ErrorNote error={list.error} retry={list.refetch} />;
  return (
    <section aria-label={t("Build {number}", { number: build.number })} className="card my-1 flex flex-col gap-2 p-3">
      <div className="flex items-center gap-2">
        <BuildLabel build={build} />
      </div>
      <p className="text-soft wrap-anywhere">
        {build.problem?.message ?? t("A clean build tries the setup script and the checks that Codex wrote.")}
      </p>
      {isAdmin && (
        <PublishControl environment={environment} build={build}>
          <Link href={buildHref(name, id)} className={buttonClass("plain")}>
            {t("Script, log and report")}
          </Link>
          {(build.status === "failed" || build.checks === "failed") && !handBack.isSuccess && (
            <Button busy={handBack.isPending} onClick={() => handBack.mutate()}>
              {t("Show Codex the log")}
            </Button>
          )}
        </PublishControl>
      )}
      <ErrorNote error={handBack.error} />
    </section>
  );
}

export default function EnvironmentNotice({ task, blocked, build }: EnvironmentNoticeProps): ReactNode {
  const { data, error, refetch } = useRead(
    "GET /teams/:team/tasks/:task",
    { team: useTeam(), task },
    { version: "environment" },
  );
  if (blocked) return <Blocked environment={data?.environment} blocked={blocked} />;
  return data && build ? (
    <Proof task={task} environment={data.environment} build={build} />
  ) : (
    <ErrorNote error={error} retry={refetch} />
  );
}
