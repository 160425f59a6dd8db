import type { z } from "zod";
import manifest from "../../package.json";
import type { Problem } from "../../protocol/errors.ts";
import { type Greeting, PROTOCOL } from "../../protocol/fleet.ts";
import type { Pool, Profile } from "../../protocol/runners.ts";

export function versionFault({ protocol, version }: z.infer<typeof Greeting>): Problem | undefined {
  if (protocol === PROTOCOL) return undefined;
  const [runner, edge] = [`${version}, protocol ${protocol}`, `${manifest.version}, protocol ${PROTOCOL}`];
  return {
    code: "version_mismatch",
    message: `The runner (Slipway ${runner}) cannot work with the edge (Slipway ${edge}).`,
    hint: `Update the ${protocol < PROTOCOL ? "runner" : "edge"}. Until then the runner gets no work.`,
  };
}

export function launcherFault(pool: Pool, { launcher }: Profile): Problem | undefined {
  if (pool === "team" || launcher === "container") return undefined;
  return {
    code: "forbidden",
    message: "A shared runner needs the container launcher, because the embedded one sets no limits between teams.",
    hint: "Start it with `--launcher container`, or enrol it in a team's own pool.",
  };
}
