import { useMutation } from "@tanstack/react-query";
import { Blocks, GitBranch, KeyRound, Plus } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { Forge, GitHubApp } from "../../protocol/forges.ts";
import { Section } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { dropParameters } from "../session/visit.ts";
import { RemovalButton } from "../settings/change-dialog.tsx";
import { Row, Rows } from "../settings/rows.tsx";
import { client } from "../sync/client.ts";
import { refresh, useRead } from "../sync/queries.ts";
import { useSession, useTeam } from "../sync/session.ts";
import { useIsAdmin } from "../together/rights.ts";
import { Button } from "../ui/button.tsx";
import { Loading, Pending } from "../ui/placeholder.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { Badge } from "../ui/status.tsx";
import { InstallDialog, RegisterDialog, TokenDialog } from "./dialogs.tsx";

const LIST = "GET /teams/:team/forges";

function ForgeRow({ forge: { id, url, account, app } }: { forge: Forge }): ReactNode {
  const team = useTeam();
  const name = new URL(url).host + (app ? `/${account}` : "");
  const removal = useIsAdmin() && (
    <RemovalButton
      title={t("Disconnect {name}?", { name })}
      action={t("Disconnect")}
      send={(signal) => client.call("DELETE /teams/:team/forges/:forge", { team, forge: id, signal })}
      stale={[LIST]}
    >
      {t("Its private repositories can then be neither fetched nor pushed to.")}
    </RemovalButton>
  );
  return (
    <Row
      icon={GitBranch}
      name={name}
      detail={app ? t("Through a GitHub App") : t("With a token of {account}", { account })}
      controls={removal}
    />
  );
}

function AppRow({ app, onInstall }: { app: GitHubApp; onInstall(): void }): ReactNode {
  const { team, account } = useSession();
  const { id, name, url, forAllTeams } = app;
  const controls = (
    <>
      <Button onClick={onInstall}>{t("Install")}</Button>
      {(!forAllTeams || account.operator) && (
        <RemovalButton
          title={t("Remove {name}?", { name })}
          action={t("Remove")}
          send={(signal) => client.call("DELETE /teams/:team/github-apps/:app", { team: team.id, app: id, signal })}
          stale={[LIST]}
        >
          {t("Every connection through it ends. The App itself stays on GitHub until you delete it there.")}
        </RemovalButton>
      )}
    </>
  );
  return (
    <Row
      icon={Blocks}
      name={name}
      detail={url}
      badge={forAllTeams && <Badge>{t("For every team")}</Badge>}
      controls={controls}
    />
  );
}

export default function ForgesSection(): ReactNode {
  const team = useTeam();
  const isAdmin = useIsAdmin();
  const list = useRead(LIST, { team });
  const [dialog, setDialog] = useState<"token" | "register" | GitHubApp>();
  const close = (): void => setDialog(undefined);

  // An App that has just been registered has yet to be installed.
  const { mutate: finish, ...back } = useMutation({
    async mutationFn(body: { code: string; state: string; installation: number | undefined }) {
      const { app, forge } = await client.call("POST /teams/:team/github-returns", { team, body });
      await refresh(LIST);
      if (!forge) setDialog(app);
    },
  });
  useEffect(() => {
    const search = new URLSearchParams(location.search);
    const [code, state] = [search.get("code"), search.get("state")];
    dropParameters("code", "state", "installation_id", "setup_action");
    if (code && state) finish({ code, state, installation: Number(search.get("installation_id")) || undefined });
  }, [finish]);

  if (!list.data) return <Pending query={list} />;
  const { forges, apps } = list.data;
  return (
    <>
      {back.isPending && <Loading />}
      <ErrorNote error={back.error} />
      <Section
        title={t("Forges")}
        description={t("Environments pick and fetch repositories through these, and tasks open their pull requests.")}
      >
        <Rows label={t("Forges")} empty={t("None, so a delivery pushes its branch and opens no pull request.")}>
          {forges.map((forge) => (
            <ForgeRow key={forge.id} forge={forge} />
          ))}
        </Rows>
        {isAdmin && (
          <Button icon={KeyRound} className="self-start" onClick={() => setDialog("token")}>
            {t("Connect with a token")}
          </Button>
        )}
      </Section>
      {isAdmin && (
        <Section
          title={t("GitHub Apps")}
          description={t("An App reaches only the repositories that you choose, with tokens that last an hour.")}
        >
          <Rows label={t("GitHub Apps")} empty={t("None is registered.")}>
            {apps.map((app) => (
              <AppRow key={app.id} app={app} onInstall={() => setDialog(app)} />
            ))}
          </Rows>
          <Button icon={Plus} className="self-start" onClick={() => setDialog("register")}>
            {t("Register a GitHub App")}
          </Button>
        </Section>
      )}
      {dialog === "token" && <TokenDialog onClose={close} />}
      {dialog === "register" && <RegisterDialog onClose={close} />}
      {typeof dialog === "object" && <InstallDialog app={dialog} onClose={close} />}
    </>
  );
}
