import { Archive, Box, CalendarDays, CircleDashed, Folder, type LucideIcon, UserRound } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../language/text.ts";
import { SearchBox } from "../search/search-box.tsx";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { useStore } from "../sync/store.ts";
import { outline } from "../sync/team.ts";
import { Button } from "../ui/button.tsx";
import { FilterSelect } from "../ui/filter-select.tsx";
import { type Filters, NO_FILTERS } from "./filters.ts";

type Option = [value: string, name: string];
type Choice = { field: keyof Filters; label: string; icon: LucideIcon; any: string; options: Option[] };

function useChoices(): Choice[] {
  const environments = useRead("GET /teams/:team/environments", { team: useTeam() }).data?.environments ?? [];
  const members = useRead("GET /teams/:team/members", { team: useTeam() }).data?.members ?? [];
  const { projects = [], groups = [] } = useStore(outline) ?? {};
  return [
    {
      field: "state",
      label: t("State"),
      icon: CircleDashed,
      any: t("Any state"),
      options: [
        ["active", t("Working")],
        ["waiting", t("Needs you")],
        ["completed", t("Completed")],
        ["failed", t("Failed")],
        ["interrupted", t("Interrupted")],
      ],
    },
    {
      field: "person",
      label: t("Owner or assignee"),
      icon: UserRound,
      any: t("Anybody"),
      options: members.map(({ id, name }) => [id, name]),
    },
    {
      field: "environment",
      label: t("Environment"),
      icon: Box,
      any: t("Any environment"),
      options: environments.map(({ name }) => [name, name]),
    },
    {
      field: "in",
      label: t("Project or group"),
      icon: Folder,
      any: t("Any project"),
      options: [
        ...projects.map(({ id, name }): Option => [id, name]),
        ...groups.map(({ id, name }): Option => [id, t("{name} (group)", { name })]),
        ["none", t("No project or group")],
      ],
    },
    {
      field: "archived",
      label: t("Archived"),
      icon: Archive,
      any: t("Archived or not"),
      options: [
        ["true", t("Archived")],
        ["false", t("Not archived")],
      ],
    },
    {
      field: "within",
      label: t("Last active"),
      icon: CalendarDays,
      any: t("Any time"),
      options: [
        ["day", t("Past day")],
        ["week", t("Past week")],
        ["month", t("Past month")],
      ],
    },
  ];
}

type Props = { filters: Filters; busy: boolean; onChange(change: Partial<Filters>): void };

export function FilterBar({ filters, busy, onChange }: Props): ReactNode {
  const choices = useChoices();
  return (
    <search className="flex flex-col gap-2">
      <SearchBox
        label={t("Filter by title")}
        busy={busy}
        value={filters.title}
        onValue={(title) => onChange({ title })}
      />
      <div className="flex flex-wrap items-center gap-x-1">
        {choices.map(({ field, ...choice }) => (
          <FilterSelect
            key={field}
            {...choice}
            value={filters[field]}
            onValue={(value) => onChange({ [field]: value })}
          />
        ))}
        {Object.values(filters).some(Boolean) && (
          <Button look="quiet" className="ml-auto" onClick={() => onChange(NO_FILTERS)}>
            {t("Clear the filters")}
          </Button>
        )}
      </div>
    </search>
  );
}
