import type { Entry } from "../../protocol/journal.ts";
import type { Attachment } from "../../protocol/messages.ts";
import type { Task } from "../../protocol/tasks.ts";
import { attachFiles } from "../attachments/uploads.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { type Content, editDraft, newTaskDraft, withContent } from "./draft.ts";
import { isFullAccess } from "./settings.ts";

/** The newest prompt, uncut. It may lie before the entries that are loaded. */
async function lastPrompt(team: string, task: string, entries: readonly Entry[]): Promise<Content> {
  const entry = entries.findLast(({ body }) => body.kind === "message" && body.action === "prompt");
  const { text, body } = entry?.whole
    ? await client.call("GET /teams/:team/tasks/:task/entries/:position", {
        team,
        task,
        position: String(entry.position),
      })
    : (entry ?? {});
  if (body?.kind === "message") {
    return {
      prompt: text ?? "",
      attachments: body.attachments,
      references: body.references ?? [],
      mentions: body.mentions,
    };
  }
  const before = entries[0]?.position;
  if (before === undefined) throw new Error(t("This task has no prompt to send again."));
  const page = await client.call("GET /teams/:team/tasks/:task/entries", { team, task, query: { before } });
  return lastPrompt(team, task, page.entries);
}

async function download(team: string, task: string, { id, name }: Attachment): Promise<File> {
  const address = { team, task, attachment: id };
  const response = await client.call("GET /teams/:team/tasks/:task/attachments/:attachment", address);
  return new File([await response.blob()], name);
}

/** Puts a task's prompt, with all that went with it, in front of what the new task's draft holds. */
export async function editAsNewTask(team: string, task: Task, entries: readonly Entry[]): Promise<void> {
  const content = await lastPrompt(team, task.id, entries);
  const draft = newTaskDraft(team);
  const { attachments, uploads } = draft.get();
  const missing = content.attachments.filter(
    ({ name }) => ![...attachments, ...uploads].some((held) => held.name === name),
  );
  // An attachment belongs to its task, so another task needs an upload of its own.
  const files = await Promise.all(missing.map((attachment) => download(team, task.id, attachment)));
  editDraft(draft, {
    ...withContent(draft.get(), { ...content, attachments: [] }),
    project: task.project ?? "",
    group: task.group ?? "",
    directory: task.directory,
    environment: task.environment,
    branch: "",
    settings: task.settings,
    wantsFullAccess: isFullAccess(task.settings),
    // What was being written in private does not become shared along with it.
    shared: task.shared && draft.get().prompt.trim() === "",
    goal: task.goal && { objective: task.goal.objective, tokenBudget: task.goal.tokenBudget },
    attempt: null,
  });
  attachFiles(team, draft, files);
}
