import { Lock, Users } from "lucide-react";
import type { ReactNode } from "react";
import type { TaskSummary } from "../../protocol/tasks.ts";
import { t } from "../language/text.ts";
import { type Errands, useErrands } from "../tasks/errands.tsx";
import { Button } from "../ui/button.tsx";
import { useRoomForSidebar } from "../ui/media.ts";

/** Asks the owner whether to change who sees the task, and anybody else whether to take it over. */
export function askAboutAudience(task: TaskSummary, { ask }: Errands): void {
  ask(({ AudienceDialog }, close) => <AudienceDialog task={task} onClose={close} />);
}

/** Says in the composer who will read the message. */
export function AudienceButton({ task }: { task: TaskSummary }): ReactNode {
  const [errands, shown] = useErrands();
  const wide = useRoomForSidebar();
  return (
    <>
      <Button
        look="quiet"
        icon={task.shared ? Users : Lock}
        label={task.shared ? t("Shared with the team") : t("Private to you")}
        className={`text-xs *:size-3.5 ${task.shared ? "text-accent!" : ""}`}
        onClick={() => askAboutAudience(task, errands)}
      >
        {wide && (task.shared ? t("Shared @task") : t("Private"))}
      </Button>
      {shown}
    </>
  );
}
