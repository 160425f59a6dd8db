import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { Project } from "../../protocol/projects.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { sendOnce } from "../sync/commands.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Field, Select } from "../ui/field.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { setOpen } from "./collapsed.ts";
import { DirectoryList, newDirectory } from "./directory-list.tsx";
import { PROJECTS } from "./rows.ts";

type EnvironmentProps = { value: string; onValue(value: string): void };

function EnvironmentField({ value, onValue }: EnvironmentProps): ReactNode {
  const query = useRead("GET /teams/:team/environments", { team: useTeam() });
  const names = new Set([...(query.data?.environments.map(({ name }) => name) ?? []), value]);
  names.delete("");
  return (
    <div className="flex flex-col gap-1.5">
      <label htmlFor="project-environment" className="font-medium">
        {t("Default environment")}
      </label>
      <div className="grid rounded-md border border-edge bg-surface shadow-card [&_select]:w-full [&_select]:max-w-none [&_select]:pl-2.5 [&_select]:font-normal">
        <Select id="project-environment" value={value} onChange={(event) => onValue(event.target.value)}>
          <option value="">{t("Choose for each task")}</option>
          {[...names].map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      </div>
      <ErrorNote error={query.error} retry={query.refetch} />
    </div>
  );
}

/** Edits `project`, or creates one, in `group` if that is given. */
type Props = { project?: Project; group?: string | undefined; onClose(): void };

export function ProjectDialog({ project, group, onClose }: Props): ReactNode {
  const team = useTeam();
  const [name, setName] = useState(project?.name ?? "");
  const [environment, setEnvironment] = useState(project?.environment ?? "");
  const [directories, setDirectories] = useState(() => project?.directories.map(newDirectory) ?? []);

  const filled = directories.filter(({ path }) => path.trim() !== "");

  const saving = useMutation({
    // A refusal names a directory by its number among those that were sent.
    onMutate: () => setDirectories(filled),
    mutationFn: () =>
      sendOnce((keys) => {
        const body = { name, environment: environment || null, directories: filled.map(({ path }) => path) };
        if (project) {
          return client.call("PATCH /teams/:team/projects/:project", { ...keys, team, project: project.id, body });
        }
        setOpen(team, group ?? PROJECTS, true);
        return client.call("POST /teams/:team/projects", { ...keys, team, body: { ...body, group } });
      }),
    onSuccess: onClose,
  });

  return (
    <FormDialog
      title={project ? t("Edit the project") : t("New project")}
      action={project ? t("Save") : t("Create")}
      progress={saving}
      onSubmit={saving.mutate}
      onClose={onClose}
    >
      <Field required label={t("Name")} value={name} onValue={setName} />
      <EnvironmentField value={environment} onValue={setEnvironment} />
      <DirectoryList directories={directories} onChange={setDirectories} />
    </FormDialog>
  );
}
