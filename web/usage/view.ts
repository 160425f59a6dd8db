import { hasRole } from "../../protocol/access.ts";
import type { Dimension, UsageFilter } from "../../protocol/usage.ts";
import { t } from "../language/text.ts";
import { useAddressFields } from "../search/address-fields.ts";
import { useSession } from "../sync/session.ts";

const NO_FIELDS = { from: "", to: "", by: "", unit: "", person: "", environment: "", model: "", task: "" };
type Fields = typeof NO_FIELDS;

export const DIMENSION_NAMES: Record<Dimension, string> = {
  person: t("Person"),
  environment: t("Environment"),
  model: t("Model"),
  task: t("Task"),
};

export const DIMENSIONS: Dimension[] = ["person", "environment", "model", "task"];

/** What the usage page shows. It is in the address, so it can be linked to. */
export type UsageView = {
  fields: Fields;
  change(change: Partial<Fields>): void;
  filter: UsageFilter;
  isAdmin: boolean;
  /** Those that the reader can tell apart: only admins see other people. */
  dimensions: Dimension[];
  by: Dimension;
  /** Narrows the view to one row of its table, and splits that by the next dimension. */
  hrefInto(key: string): string;
};

export function useUsageView(): UsageView {
  const [fields, change] = useAddressFields(NO_FIELDS);
  const isAdmin = hasRole(useSession().team.role, "admin");
  const dimensions = DIMENSIONS.filter((dimension) => isAdmin || dimension !== "person");
  const open = dimensions.filter((dimension) => !fields[dimension]);
  const by = dimensions.find((dimension) => dimension === fields.by) ?? open[0] ?? "task";

  const filter: UsageFilter = {};
  for (const name of ["from", "to", ...DIMENSIONS] as const) if (fields[name]) filter[name] = fields[name];

  function hrefInto(key: string): string {
    const next = { ...fields, [by]: key, by: open.find((dimension) => dimension !== by) ?? by };
    return `/settings/usage?${new URLSearchParams(Object.entries(next).filter(([, value]) => value))}`;
  }
  return { fields, change, filter, isAdmin, dimensions, by, hrefInto };
}
