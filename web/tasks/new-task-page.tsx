import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Environment } from "../../protocol/environments.ts";
import { PageBar } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { taskConnection } from "../model/task-connection.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { useStore } from "../sync/store.ts";
import { taskList } from "../sync/team.ts";
import { useWorkRefusal } from "../together/rights.ts";
import { useRoomForSidebar } from "../ui/media.ts";
import { Pending } from "../ui/placeholder.tsx";
import { NewTaskForm } from "./new-task-form.tsx";
import { knowsEnvironments } from "./new-task-places.ts";
import { TaskRow } from "./task-row.tsx";

const RECENT_TASKS = 6;

function reminderOf(lacksModel: boolean, lacksEnvironment: boolean): string | undefined {
  if (lacksModel && lacksEnvironment) return t("To work on your own code, connect a model and publish an environment.");
  if (lacksModel) return t("To work on your own code, connect a model.");
  return lacksEnvironment ? t("To work on your own code, publish an environment.") : undefined;
}

function SetupReminder({ environments }: { environments: Environment[] }): ReactNode {
  const model = useRead("GET /teams/:team/connections", { team: useTeam() });
  const lacksEnvironment = environments.every(({ published }) => !published || published.scriptedModel);
  const reminder = reminderOf(model.data !== undefined && !taskConnection(model.data.connections), lacksEnvironment);
  if (!reminder) return null;
  return (
    <Link href="/guide" className="flex min-h-control shrink-0 items-center gap-2 rounded-md text-soft hover:text-ink">
      {reminder}
      <ArrowRight className="size-3.5 text-accent" />
    </Link>
  );
}

/** Stands in for the sidebar on a phone. */
function RecentTasks(): ReactNode {
  const tasks = useStore(taskList)?.tasks.slice(0, RECENT_TASKS);
  if (!tasks?.length) return null;
  return (
    <section className="mt-4">
      <h2 className="text-xs font-medium text-soft">{t("Recent tasks")}</h2>
      <ul className="-mx-2 mt-1">
        {tasks.map((task) => (
          <TaskRow key={task.id} task={task} />
        ))}
      </ul>
    </section>
  );
}

/** On a phone the composer is at the bottom, where a thumb reaches it. */
export function NewTaskPage(): ReactNode {
  const team = useTeam();
  const query = useRead("GET /teams/:team/environments", { team });
  const readOnly = useWorkRefusal();
  const wide = useRoomForSidebar();
  const environments = query.data?.environments;
  return (
    <>
      <PageBar title={t("New task")} />
      {environments || knowsEnvironments(team) ? (
        <div className="min-h-0 flex-1 md:overflow-y-auto">
          <div className="mx-auto flex max-w-3xl flex-col px-2 pb-2 max-md:h-full md:px-8 md:pt-[20vh]">
            <div className="flex min-h-0 shrink-1000 flex-col gap-1 px-2 pb-2 max-md:flex-1 max-md:overflow-y-auto md:px-3.5">
              <h2 className="text-xl font-semibold tracking-tight max-md:mt-5">
                {readOnly ? t("Follow the team's work") : t("What should Codex work on?")}
              </h2>
              {environments && !readOnly && <SetupReminder environments={environments} />}
              {!wide && <RecentTasks />}
            </div>
            <NewTaskForm environments={environments} />
          </div>
        </div>
      ) : (
        <Pending query={query} />
      )}
    </>
  );
}
