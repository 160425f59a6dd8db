import { Tag, User } from "lucide-react";
import type { ReactNode } from "react";
import type { AuditFilter } from "../../protocol/audit.ts";
import type { Person } from "../../protocol/values.ts";
import { t } from "../language/text.ts";
import { SearchBox } from "../search/search-box.tsx";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { Button } from "../ui/button.tsx";
import { DayRange } from "../ui/day-range.tsx";
import { FilterSelect } from "../ui/filter-select.tsx";

/** The filters as they stand in the address. */
export const NO_FILTERS = { category: "", person: "", text: "", from: "", to: "" };
type Filters = typeof NO_FILTERS;

type Category = NonNullable<AuditFilter["category"]>;

const CATEGORIES: Record<Category, string> = {
  signIns: t("Sign-ins"),
  membership: t("Membership"),
  secrets: t("Secrets"),
  publishing: t("Publishing @audit"),
  approvals: t("Approvals"),
  pushes: t("Pushes"),
  tasks: t("Tasks"),
  settings: t("Settings"),
};

const isCategory = (name: string): name is Category => Object.hasOwn(CATEGORIES, name);

export function queryOf({ category, person, text, from, to }: Filters): AuditFilter {
  return {
    category: isCategory(category) ? category : undefined,
    person: person || undefined,
    text: text.trim() || undefined,
    from: from || undefined,
    to: to || undefined,
  };
}

type Props = {
  filters: Filters;
  /** Of the entries in view. Some may have left the team. */
  actors: Person[];
  busy: boolean;
  onChange(change: Partial<Filters>): void;
  download: ReactNode;
};

export function AuditFilters({ filters, actors, busy, onChange, download }: Props): ReactNode {
  const members = useRead("GET /teams/:team/members", { team: useTeam() }).data?.members ?? [];
  const people = new Map([...actors, ...members].map(({ id, name }) => [id, name]));
  return (
    <search aria-label={t("Filters of the audit log")} className="flex flex-col gap-2">
      <div className="flex flex-wrap items-center gap-2">
        <SearchBox
          label={t("Filter by subject")}
          className="flex-1"
          busy={busy}
          value={filters.text}
          onValue={(text) => onChange({ text })}
        />
        {download}
      </div>
      <div className="flex flex-wrap items-center gap-x-1 gap-y-2">
        <FilterSelect
          label={t("Category")}
          icon={Tag}
          any={t("Any category")}
          options={Object.entries(CATEGORIES)}
          value={queryOf(filters).category ?? ""}
          onValue={(category) => onChange({ category })}
        />
        <FilterSelect
          label={t("Person")}
          icon={User}
          any={t("Anybody")}
          options={[...people].sort(([, a], [, b]) => a.localeCompare(b))}
          value={filters.person}
          onValue={(person) => onChange({ person })}
        />
        <DayRange from={filters.from} to={filters.to} onChange={onChange} />
        {Object.values(filters).some(Boolean) && (
          <Button look="quiet" className="ml-auto" onClick={() => onChange(NO_FILTERS)}>
            {t("Clear the filters")}
          </Button>
        )}
      </div>
    </search>
  );
}
