import { ChevronRight, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Account } from "../../protocol/accounts.ts";
import { t } from "../language/text.ts";
import { Button } from "../ui/button.tsx";
import { Doorstep } from "./doorstep.tsx";
import { NewTeamDialog } from "./new-team-dialog.tsx";
import { SignedInAs } from "./sign-out.tsx";
import { inTeam, ROLE_NAMES } from "./teams.ts";

function advice({ teams, mayCreateTeams }: Account): string {
  if (teams.length > 0) return t("Go on in another of your teams.");
  return mayCreateTeams
    ? t("Create a team, or ask a team's admin for an invitation link.")
    : t("Ask a team's admin for an invitation link, and open it here.");
}

export function NoTeam({ account, lost }: { account: Account; lost: string | undefined }): ReactNode {
  const [isCreating, setCreating] = useState(false);
  const { teams } = account;
  return (
    <Doorstep title={lost ? t("You are no longer in {team}", { team: lost }) : t("You are in no team")}>
      <p className="text-base text-soft">{advice(account)}</p>
      {teams.length > 0 && (
        <ul aria-label={t("Your teams")} className="card divide-y overflow-hidden text-left">
          {teams.map(({ id, name, role }) => (
            <li key={id}>
              <a href={inTeam(id)} className="flex h-12 items-center gap-2 px-4 hover:bg-hover">
                <span className="flex-1 truncate font-medium">{name}</span>{" "}
                <span className="shrink-0 text-soft">{ROLE_NAMES[role]}</span>
                <ChevronRight className="text-soft" />
              </a>
            </li>
          ))}
        </ul>
      )}
      {account.mayCreateTeams && (
        <Button look={teams.length > 0 ? "plain" : "primary"} icon={Plus} onClick={() => setCreating(true)}>
          {t("New team")}
        </Button>
      )}
      <SignedInAs account={account} />
      {isCreating && (
        <div className="contents text-left">
          <NewTeamDialog onClose={() => setCreating(false)} />
        </div>
      )}
    </Doorstep>
  );
}
