import { useMutation } from "@tanstack/react-query";
import { Rocket } from "lucide-react";
import type { ReactNode } from "react";
import type { Environment } from "../../protocol/environments.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { refreshEnvironments } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { Button } from "../ui/button.tsx";
import { Actions } from "../ui/form.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { publishRefusal } from "./status.ts";

export async function publish(team: string, { name }: Environment): Promise<void> {
  await client.call("POST /teams/:team/environments/:environment/publish", { team, environment: name });
  await refreshEnvironments();
}

export function PublishControl({ environment }: { environment: Environment }): ReactNode {
  const team = useTeam();
  const { mutate, isPending, error } = useMutation({ mutationFn: () => publish(team, environment) });
  const refusal = publishRefusal(environment);
  return (
    <>
      <ErrorNote error={error} />
      <Actions
        remark={
          refusal ?? t("New tasks will start from build {number}.", { number: environment.newestBuild?.number ?? "" })
        }
      >
        <Button
          look={refusal ? "plain" : "primary"}
          icon={Rocket}
          busy={isPending}
          refusal={refusal}
          onClick={() => mutate()}
        >
          {t("Publish")}
        </Button>
      </Actions>
    </>
  );
}
