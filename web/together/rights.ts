import { hasRole } from "../../protocol/access.ts";
import type { Task } from "../../protocol/tasks.ts";
import { t } from "../language/text.ts";
import { useSession } from "../sync/session.ts";

/** Why the reader cannot start, steer or change anything, if they are a viewer. */
export function useWorkRefusal(): string | undefined {
  return hasRole(useSession().team.role, "member") ? undefined : t("As a viewer, you can only read.");
}

export function useIsAdmin(): boolean {
  return hasRole(useSession().team.role, "admin");
}

/** Why the reader cannot change a task's files. */
export function useChangeRefusal(task: Pick<Task, "archived" | "reviewOf"> | undefined): string | undefined {
  const readOnly = useWorkRefusal();
  if (readOnly || task?.archived) return readOnly ?? t("Restore the task to change its files.");
  return task?.reviewOf ? t("This task is a review, which changes nothing.") : undefined;
}
