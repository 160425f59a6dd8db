import { type ReactNode, useEffect, useState } from "react";
import { Section } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { Rows } from "../settings/rows.tsx";
import { useRead } from "../sync/queries.ts";
import { Button } from "../ui/button.tsx";
import { Input } from "../ui/field.tsx";
import { Actions } from "../ui/form.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { TeamRow } from "./team-row.tsx";

const PAGE_TEAMS = 25;
/** Each answer asks the ledgers of a page of teams, which is too much for every key. */
const TYPING_PAUSE_MS = 200;

function Pager({ offset, total, onOffset }: { offset: number; total: number; onOffset(to: number): void }): ReactNode {
  const last = Math.min(offset + PAGE_TEAMS, total);
  return (
    <Actions remark={t("Teams {first} to {last} of {total}", { first: offset + 1, last, total })}>
      <Button
        refusal={offset === 0 ? t("These are the first teams.") : undefined}
        onClick={() => onOffset(offset - PAGE_TEAMS)}
      >
        {t("Previous @teams")}
      </Button>
      <Button refusal={last === total ? t("These are the last teams.") : undefined} onClick={() => onOffset(last)}>
        {t("Next @teams")}
      </Button>
    </Actions>
  );
}

export function AllTeams(): ReactNode {
  const [typed, setTyped] = useState("");
  const [{ name, offset }, setView] = useState({ name: "", offset: 0 });
  const query = useRead("GET /operator/teams", { query: { name, offset, limit: PAGE_TEAMS } }, { keepsPrevious: true });
  const { data } = query;

  useEffect(() => {
    if (typed.trim() === name) return undefined;
    const timer = setTimeout(() => setView({ name: typed.trim(), offset: 0 }), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed, name]);
  // The last page's only team has been deleted.
  if (data && offset > 0 && offset >= data.total) setView({ name, offset: offset - PAGE_TEAMS });

  return (
    <Section title={t("Teams")} description={t("Every team here. You see their figures, and not their work.")}>
      <Input
        type="search"
        maxLength={100}
        aria-label={t("Find a team")}
        placeholder={t("Find a team")}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      {data ? (
        <Rows label={t("Teams")} empty={t("No team has that name.")}>
          {data.teams.map((team) => (
            <TeamRow key={team.id} team={team} />
          ))}
        </Rows>
      ) : (
        <Pending query={query} />
      )}
      {data && data.total > PAGE_TEAMS && (
        <Pager offset={offset} total={data.total} onOffset={(to) => setView({ name, offset: to })} />
      )}
    </Section>
  );
}
