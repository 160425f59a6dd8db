import { Resources } from "../protocol/runners.ts";
import { formatMib, MIB } from "../protocol/sizes.ts";
import { wrongUsage } from "./flags.ts";

// This loads zod, so commands import it only once they need it.

/** Sizes are in bytes. False is the `--no-` form of a flag. */
export type ResourceFlags = Partial<Record<"memory" | "cpus" | "processes" | "disk", number | false>>;

const FLAGS = [
  { flag: "memory", key: "memoryMib", isSize: true },
  { flag: "cpus", key: "cpus", isSize: false },
  { flag: "processes", key: "processes", isSize: false },
  { flag: "disk", key: "diskMib", isSize: true },
] as const;

/** `earlier` as the flags change it. A value out of range is refused by its flag's name, which starts with `prefix`. */
export function checkedResources(flags: ResourceFlags, prefix = "", earlier?: Partial<Resources>): Partial<Resources> {
  const resources = { ...earlier };
  for (const { flag, key, isSize } of FLAGS) {
    const given = flags[flag];
    if (given === false) delete resources[key];
    if (typeof given !== "number") continue;
    resources[key] = isSize ? Math.round(given / MIB) : given;
    const schema = Resources.shape[key];
    if (schema.safeParse(resources[key]).success) continue;
    const [least, most] = [schema.minValue, schema.maxValue].map((bound) => (isSize ? formatMib(bound ?? 0) : bound));
    throw wrongUsage(`--${prefix}${flag} is out of range.`, `Give from ${least} to ${most}.`);
  }
  return resources;
}
