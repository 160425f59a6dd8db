import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { ForgeKind, GitHubApp } from "../../protocol/forges.ts";
import { t } from "../language/text.ts";
import { ChangeDialog } from "../settings/change-dialog.tsx";
import { client } from "../sync/client.ts";
import { useSession, useTeam } from "../sync/session.ts";
import { Choice } from "../ui/choice-list.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { Segments } from "../ui/segments.tsx";

const GITHUB = "https://github.com";

const TOKEN_HINTS: Record<ForgeKind, string> = {
  github: t("It needs to write contents, issues and pull requests, and to read checks, statuses and actions."),
  gitea: t("It needs the scopes write:repository, write:issue and read:user."),
};

type Closing = { onClose(): void };

export function TokenDialog({ onClose }: Closing): ReactNode {
  const team = useTeam();
  const [kind, setKind] = useState<ForgeKind>("github");
  const [urls, setUrls] = useState({ github: GITHUB, gitea: "" });
  const [token, setToken] = useState("");
  const url = urls[kind];
  return (
    <ChangeDialog
      title={t("Connect with a token")}
      action={t("Connect")}
      send={(signal) => client.call("POST /teams/:team/forges", { team, body: { kind, url, token }, signal })}
      stale={["GET /teams/:team/forges"]}
      onClose={onClose}
    >
      <Segments
        label={t("Forge")}
        options={[
          ["github", "GitHub"],
          ["gitea", "Gitea"],
        ]}
        value={kind}
        onValue={setKind}
      />
      <Field
        required
        label={t("Address")}
        inputMode="url"
        placeholder="https://git.example.com"
        value={url}
        onValue={(typed) => setUrls({ ...urls, [kind]: typed })}
      />
      <Field required type="password" label={t("Token")} hint={TOKEN_HINTS[kind]} value={token} onValue={setToken} />
    </ChangeDialog>
  );
}

type TripProps = Closing & { title: string; begin(): Promise<{ url: string }>; children: ReactNode };

/** A form that ends on GitHub, which sends the person back here. */
function TripDialog({ begin, ...dialog }: TripProps): ReactNode {
  const trip = useMutation({ mutationFn: begin, onSuccess: ({ url }) => location.assign(url) });
  return <FormDialog {...dialog} action={t("Continue to GitHub")} progress={trip} onSubmit={trip.mutate} />;
}

export function RegisterDialog({ onClose }: Closing): ReactNode {
  const { team, account } = useSession();
  const [url, setUrl] = useState(GITHUB);
  const [organisation, setOrganisation] = useState("");
  const [forAllTeams, setForAllTeams] = useState(false);
  const body = { url, organisation: organisation.trim() || undefined, forAllTeams };
  return (
    <TripDialog
      title={t("Register a GitHub App")}
      begin={() => client.call("POST /teams/:team/github-apps", { team: team.id, body })}
      onClose={onClose}
    >
      <p>{t("Slipway fills in the App's description. You confirm it on GitHub, and then choose its repositories.")}</p>
      <Field
        required
        label={t("Address")}
        hint={t("Change it for GitHub Enterprise.")}
        inputMode="url"
        value={url}
        onValue={setUrl}
      />
      <Field
        label={t("Organisation")}
        hint={t("The one that has the repositories. Leave it empty for your own account.")}
        value={organisation}
        onValue={setOrganisation}
      />
      {account.operator && (
        <Choice
          label={t("Offer it to every team")}
          hint={t("Each team installs it for itself, and can use only its own installations.")}
          checked={forAllTeams}
          onChange={setForAllTeams}
        />
      )}
    </TripDialog>
  );
}

export function InstallDialog({ app, onClose }: Closing & { app: GitHubApp }): ReactNode {
  const team = useTeam();
  const [account, setAccount] = useState("");
  const input = { team, app: app.id, body: { account: account.trim() || undefined } };
  return (
    <TripDialog
      title={t("Install {name}", { name: app.name })}
      begin={() => client.call("POST /teams/:team/github-apps/:app/installations", input)}
      onClose={onClose}
    >
      <p>{t("GitHub signs you in, which proves that the account is yours, or an organisation that you own.")}</p>
      <Field
        label={t("Already installed on")}
        hint={t("An account or organisation. Leave it empty to install the App now.")}
        value={account}
        onValue={setAccount}
      />
    </TripDialog>
  );
}
