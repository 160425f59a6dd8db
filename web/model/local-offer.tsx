import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { rich } from "../language/rich.tsx";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { Button } from "../ui/button.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { describeConnection } from "./connection.ts";

/** Offers the connection in the operator's own Codex set-up. Its key is copied only if they accept. */
export function LocalOffer({ onSaved }: { onSaved(): Promise<void> }): ReactNode {
  const team = useTeam();
  const local = useRead("GET /teams/:team/connections/local", { team }).data;
  const take = useMutation({
    async mutationFn() {
      await client.call("POST /teams/:team/connections/local", { team });
      await onSaved();
    },
  });

  if (!local || local.status === "absent") return null;
  const path = <code className="text-xs">{local.path}</code>;
  if (local.status === "unusable") {
    return (
      <p className="rounded-lg border bg-sunken p-3 text-soft wrap-anywhere">
        {rich("The Codex set-up in {path} cannot be used.", { path })} {local.reason}
      </p>
    );
  }
  return (
    <>
      <div className="flex flex-wrap items-center gap-3 rounded-lg border border-accent/25 bg-accent/5 p-3">
        <div className="min-w-0 flex-1 basis-60 wrap-anywhere">
          <p className="font-medium">{rich("Found a connection in {path}", { path })}</p>
          <p className="text-soft">
            {t("{connection}. Using it copies its key to this team.", { connection: describeConnection(local) })}
          </p>
        </div>
        <Button busy={take.isPending} onClick={() => take.mutate()}>
          {t("Use this connection")}
        </Button>
      </div>
      <ErrorNote error={take.error} />
    </>
  );
}
