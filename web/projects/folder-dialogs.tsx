import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Group } from "../../protocol/projects.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { sendOnce, withDeadline } from "../sync/commands.ts";
import { useTeam } from "../sync/session.ts";
import { NameDialog } from "../tasks/name-dialog.tsx";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { setOpen } from "./collapsed.ts";
import { type FolderRow, PROJECTS } from "./rows.ts";

/** Renames `group`, or creates one. */
export function GroupDialog({ group, onClose }: { group?: Group; onClose(): void }): ReactNode {
  const team = useTeam();
  const save = (name: string): Promise<unknown> =>
    sendOnce((keys) => {
      const input = { ...keys, team, body: { name } };
      if (group) return client.call("PATCH /teams/:team/groups/:group", { ...input, group: group.id });
      setOpen(team, PROJECTS, true);
      return client.call("POST /teams/:team/groups", input);
    });
  return (
    <NameDialog
      title={group ? t("Rename the group") : t("New group")}
      hint={group ? undefined : t("A group holds projects, and tasks that are in no project.")}
      label={t("Name")}
      action={group ? t("Save") : t("Create")}
      initial={group?.name ?? ""}
      save={save}
      onClose={onClose}
    />
  );
}

type DeleteProps = { folder: Exclude<FolderRow, { kind: "heading" }>; onClose(): void };

export function DeleteFolderDialog({ folder, onClose }: DeleteProps): ReactNode {
  const team = useTeam();
  const isGroup = folder.kind === "group";
  const remove = useMutation({
    mutationFn: () =>
      withDeadline((signal) =>
        isGroup
          ? client.call("DELETE /teams/:team/groups/:group", { team, group: folder.key, signal })
          : client.call("DELETE /teams/:team/projects/:project", { team, project: folder.key, signal }),
      ),
    onSuccess: onClose,
  });
  return (
    <ConfirmDialog
      title={isGroup ? t("Delete this group?") : t("Delete this project?")}
      action={t("Delete")}
      progress={remove}
      onConfirm={remove.mutate}
      onClose={onClose}
    >
      {isGroup
        ? t("“{name}” goes for everyone in the team. Its projects and tasks are kept.", { name: folder.group.name })
        : t("“{name}” goes for everyone in the team. Its tasks are kept.", { name: folder.project.name })}
    </ConfirmDialog>
  );
}
