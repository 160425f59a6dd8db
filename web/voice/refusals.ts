import type { ModelConnection } from "../../protocol/models.ts";
import type { Task } from "../../protocol/tasks.ts";
import type { VoiceLack } from "../../protocol/voice.ts";
import type { Draft } from "../composer/draft.ts";
import type { SettingsControl } from "../composer/settings.ts";
import { t } from "../language/text.ts";
import { taskConnection } from "../model/task-connection.ts";

const LACKS = {
  noConnection: t("No model is connected. Connect one under Settings."),
  scripted: t("The model here is scripted, and cannot listen."),
  chatgpt: t("A ChatGPT sign-in does not include this. Connect an API key under Settings."),
};

function lackOf(lack: VoiceLack, unlisted: string): string | undefined {
  if (lack === null) return undefined;
  return lack === "unlisted" ? unlisted : LACKS[lack];
}

export function dictationRefusal(lack: VoiceLack): string | undefined {
  return lackOf(lack, t("The model connection lists no transcription model."));
}

export function callRefusal(lack: VoiceLack, task: Task, draft: Draft): string | undefined {
  const lacking = lackOf(lack, t("The model connection lists no realtime model."));
  if (lacking) return lacking;
  if (task.status !== "idle") return t("Wait for the turn to end.");
  const isEmpty = [draft.prompt.trim(), draft.attachments, draft.uploads, draft.references].every(
    ({ length }) => length === 0,
  );
  return isEmpty ? undefined : t("Send or clear your message first.");
}

/** Without a model of its own, a task runs the one that its connection names, or else Codex's default. */
export function recordingRefusal(
  { settings, models }: SettingsControl,
  connections: ModelConnection[],
  isShared: boolean,
): string | undefined {
  const paying = taskConnection(connections.filter((one) => !isShared || !one.personal || one.inSharedTasks));
  const id = settings.model ?? paying?.model;
  const model = models.find((listed) => (id ? listed.id === id : listed.isDefault));
  if (model?.takesAudio) return undefined;
  const names = models.flatMap(({ name, takesAudio }) => (takesAudio ? name : []));
  if (names.length === 0) return t("No model here takes audio.");
  return t("This model does not take audio. Choose one that does: {names}.", { names: names.join(", ") });
}
