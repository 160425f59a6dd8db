import type { ReactNode } from "react";
import type { MemoryMode } from "../../protocol/memory.ts";
import { t } from "../language/text.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { Button } from "../ui/button.tsx";
import { Caution } from "../ui/caution.tsx";
import type { Option } from "../ui/choice-list.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { MEMORIES, useSwitching } from "./memory.ts";

export const MODES: Option<MemoryMode>[] = [
  { value: "on", label: t("Use and add"), hint: t("Codex gets your memory, and later adds this task to it.") },
  { value: "read", label: t("Only use"), hint: t("Codex gets your memory, and this task stays out of it.") },
  { value: "off", label: t("Off"), hint: t("Codex gets no memory, and this task stays out of yours.") },
];

export function modeLabel(mode: MemoryMode = "on"): string {
  return MODES.find(({ value }) => value === mode)?.label ?? mode;
}

/** Where a task is, or will be. */
export type Audience = { environment: string; shared: boolean };

/** What keeps memory from a task whatever its mode. Undefined while that is not known. */
export function useObstacle({ environment, shared }: Audience): "shared" | "off" | null | undefined {
  const { data } = useRead(MEMORIES, { team: useTeam() }, { enabled: !shared });
  if (shared) return "shared";
  const memory = data?.memories.find((one) => one.environment === environment);
  return memory && (memory.enabled ? null : "off");
}

export function ObstacleNote({ environment, shared }: Audience): ReactNode {
  const obstacle = useObstacle({ environment, shared });
  const switching = useSwitching(environment, true);
  if (!obstacle) return null;
  if (obstacle === "shared")
    return <Caution>{t("This has no effect on a shared task: memory is for your private ones.")}</Caution>;
  return (
    <div className="flex flex-col gap-2">
      <Caution>
        {t("This has no effect while your memory is off in {environment}.", { environment })}{" "}
        {t("Once it is on, updating it counts as your usage.")}
      </Caution>
      <ErrorNote error={switching.error} />
      <Button className="self-start" busy={switching.isPending} onClick={() => switching.mutate()}>
        {t("Turn memory on")}
      </Button>
    </div>
  );
}
