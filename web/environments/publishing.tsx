import { useMutation } from "@tanstack/react-query";
import { Rocket, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Build, Environment } from "../../protocol/environments.ts";
import { STALE_RUNS } from "../cases/freshness.ts";
import { HoldingRun, OverrideButton } from "../cases/held-build.tsx";
import { useRuns } from "../cases/use-runs.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { refresh, refreshEnvironments, useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { Button } from "../ui/button.tsx";
import { Actions } from "../ui/form.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { publishRefusal } from "./status.ts";

/** Without a number, the newest build. */
export async function publish(team: string, { name }: Environment, build?: number): Promise<void> {
  await client.call("POST /teams/:team/environments/:environment/publish", {
    team,
    environment: name,
    query: { build },
  });
  await Promise.all([refreshEnvironments(), refresh(...STALE_RUNS)]);
}

function describeEffect({ number, source, checks, publishedAt }: Build): string {
  if (checks === "failed")
    return t("A check fails in build {number}. New tasks would start from it all the same.", { number });
  if (source === "proposal" && !publishedAt)
    return t("New tasks will start from build {number}, and the draft takes its setup and checks.", { number });
  return t("New tasks will start from build {number}.", { number });
}

type PublishControlProps = { environment: Environment; build?: Build | null; children?: ReactNode };

export function PublishControl({
  environment,
  build = environment.newestBuild,
  children,
}: PublishControlProps): ReactNode {
  const team = useTeam();
  const { mutate, isPending, error } = useMutation({ mutationFn: () => publish(team, environment, build?.number) });
  const obstacle = publishRefusal(environment, build);
  const isBack = Boolean(build?.publishedAt && build.number < (environment.published?.number ?? 0));
  const { name, waitsForCases } = environment;
  const enabled = waitsForCases && !obstacle && !isBack;
  const list = useRead("GET /teams/:team/environments/:environment/cases", { team, environment: name }, { enabled });
  const held = build && enabled && list.data?.cases.length ? build : undefined;
  const { runs = [] } = useRuns(name, held !== undefined).data ?? {};
  const run = runs.find((each) => each.build === held?.number && each.publication);
  const refusal = run?.publication === "waiting" ? t("Its cases are running.") : obstacle;
  const waiting = held && t("The cases run on build {number} first.", { number: held.number });
  return (
    <>
      <ErrorNote error={error} />
      {run && run.publication !== "published" && <HoldingRun environment={name} run={run} />}
      <Actions remark={refusal ?? (build && [waiting, describeEffect(build)].filter(Boolean).join(" "))}>
        <Button
          look={refusal ? "plain" : "primary"}
          icon={isBack ? Undo2 : Rocket}
          busy={isPending}
          refusal={refusal}
          onClick={() => mutate()}
        >
          {isBack ? t("Roll back") : t("Publish")}
        </Button>
        {held && <OverrideButton environment={name} build={held.number} />}
        {children}
      </Actions>
    </>
  );
}
