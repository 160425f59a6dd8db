import type { EnvironmentSpec } from "../../protocol/environment-spec.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Pool } from "../../protocol/runners.ts";
import { formatMib, MIB, parseSize } from "../../protocol/sizes.ts";
import { t } from "../language/text.ts";
import { labelsIn } from "../runners/pools.ts";

/** The parts of a draft that say where and on what it runs. An empty text is the default. */
export type PlacementForm = {
  image: string;
  memory: string;
  cpus: string;
  processes: string;
  disk: string;
  pool: Pool | "";
  runnerLabels: string;
};

type Placement = Pick<EnvironmentSpec, "image" | "resources" | "pool" | "runnerLabels">;

export function placementFormOf({ image, resources = {}, pool, runnerLabels = [] }: Placement): PlacementForm {
  const { memoryMib, cpus, processes, diskMib } = resources;
  return {
    image: image ?? "",
    memory: memoryMib ? formatMib(memoryMib) : "",
    cpus: String(cpus ?? ""),
    processes: String(processes ?? ""),
    disk: diskMib ? formatMib(diskMib) : "",
    pool: pool ?? "",
    runnerLabels: runnerLabels.join(", "),
  };
}

function faulty(message: string): SlipwayError {
  return new SlipwayError("invalid_request", message, t("Correct it, or leave it empty for the default."));
}

function mibIn(text: string, name: string): number | undefined {
  if (text.trim() === "") return undefined;
  const bytes = parseSize(text);
  if (typeof bytes === "number") return Math.round(bytes / MIB);
  throw faulty(t("{name} must be a size with its unit, such as 512M or 4G.", { name }));
}

function numberIn(text: string, name: string): number | undefined {
  if (text.trim() === "") return undefined;
  if (Number.isFinite(Number(text))) return Number(text);
  throw faulty(t("{name} must be a number.", { name }));
}

/** Only what differs from `stored`. The limits are saved as one, so an edit of one takes the others along. */
export function placementChange(edits: Partial<PlacementForm>, stored: PlacementForm): Placement {
  const form = { ...stored, ...edits };
  const differs = (...parts: (keyof PlacementForm)[]): boolean => parts.some((part) => form[part] !== stored[part]);
  const change: Placement = {};
  if (differs("image")) change.image = form.image.trim() || null;
  if (differs("pool")) change.pool = form.pool || null;
  if (differs("runnerLabels")) change.runnerLabels = labelsIn(form.runnerLabels);
  if (differs("memory", "cpus", "processes", "disk")) {
    change.resources = {
      memoryMib: mibIn(form.memory, t("Memory")),
      cpus: numberIn(form.cpus, t("CPUs")),
      processes: numberIn(form.processes, t("Processes")),
      diskMib: mibIn(form.disk, t("Disk")),
    };
  }
  return change;
}
