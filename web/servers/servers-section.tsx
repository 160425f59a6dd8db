import { Plus, RotateCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ExtensionOf } from "../../protocol/extensions.ts";
import { ofKind, useExtensions } from "../extensions/extensions.ts";
import { PlacePicker, useLack, useViewpoint } from "../extensions/place.tsx";
import { Section } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { Rows } from "../settings/rows.tsx";
import { useChange } from "../sync/change.ts";
import { client } from "../sync/client.ts";
import { SLOW_ANSWER_MS } from "../sync/commands.ts";
import { useRead } from "../sync/queries.ts";
import { useWorkRefusal } from "../together/rights.ts";
import { Button } from "../ui/button.tsx";
import { Caution } from "../ui/caution.tsx";
import { Actions } from "../ui/form.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { AuthorisationOutcome } from "./returning.tsx";
import { ServerDialog } from "./server-dialog.tsx";
import { RepositoryRow, StoredRow } from "./server-rows.tsx";
import { useWhileStarting } from "./states.tsx";

const FOUND = "GET /teams/:team/inspection/servers";

function ServerList({ stored }: { stored: ExtensionOf<"server">[] }): ReactNode {
  const { team, place, inspected, refusalFor } = useViewpoint();
  const [readOnly, noRunner, noOAuth] = [useWorkRefusal(), useLack("runner"), useLack("oauth")];
  const obstacle = readOnly ?? noRunner;
  const [isAdding, setAdding] = useState(false);
  const inspection = useRead(FOUND, { team, query: inspected }, { enabled: !obstacle });
  useWhileStarting(inspection);
  // Apart from the query, which is read again by itself and must not restart the servers then.
  const restart = useChange(
    (signal) => client.call(FOUND, { team, query: { ...inspected, fresh: "true" }, signal }),
    ["GET /teams/:team/extensions", FOUND],
    undefined,
    SLOW_ANSWER_MS,
  );
  const found = inspection.data?.servers ?? [];
  const isChecking = !obstacle && (inspection.isFetching || restart.isPending);

  const storedRows = stored.map((server) => {
    const nearest = stored.findLast(({ name }) => name === server.name);
    const isInspected = server.scope !== "environment" || inspected.environment !== undefined;
    return (
      <StoredRow
        key={server.id}
        server={server}
        overriding={nearest === server ? undefined : nearest}
        found={found.find(({ name, source }) => isInspected && name === server.name && source !== "repository")}
        isChecking={isChecking}
      />
    );
  });
  const repositoryRows = found
    .filter(({ source }) => source === "repository")
    .map((server) => <RepositoryRow key={server.name} found={server} />);

  return (
    <>
      {obstacle ? (
        <Caution>{t("States, tools and resources cannot be shown. {reason}", { reason: obstacle })}</Caution>
      ) : (
        <ErrorNote error={restart.error ?? inspection.error} />
      )}
      <Rows label={t("MCP servers")} empty={t("There is no server yet. Add one to give Codex its tools.")}>
        {storedRows}
        {repositoryRows}
      </Rows>
      <Actions remark={isChecking && t("Asking Codex")}>
        <Button icon={Plus} refusal={refusalFor(place.scope)} onClick={() => setAdding(true)}>
          {t("Add a server")}
        </Button>
        <Button icon={RotateCw} refusal={obstacle} busy={restart.isPending} onClick={() => restart.mutate()}>
          {t("Refresh")}
        </Button>
      </Actions>
      <div className="flex flex-col gap-1 text-xs text-soft">
        <p>
          {inspected.environment
            ? t(
                "States are from a sandbox like that of your new private task in {name}. Refresh starts the servers anew.",
                {
                  name: inspected.environment,
                },
              )
            : t("Without a published environment, servers start in an empty sandbox, and no repository's are listed.")}
        </p>
        {place.scope === "personal" && <p>{t("A personal server reaches only your private tasks.")}</p>}
        {noOAuth && <p>{t("OAuth may not work. {reason}", { reason: noOAuth })}</p>}
      </div>
      {isAdding && <ServerDialog onClose={() => setAdding(false)} />}
    </>
  );
}

export default function ServersSection(): ReactNode {
  const list = useExtensions();
  return (
    <Section title={t("MCP servers")} description={t("Programs and services that give Codex more tools.")}>
      <PlacePicker />
      <AuthorisationOutcome />
      {list.data ? <ServerList stored={ofKind(list.data.extensions, "server")} /> : <Pending query={list} />}
    </Section>
  );
}
