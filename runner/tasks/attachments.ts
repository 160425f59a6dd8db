import fs from "node:fs/promises";
import path from "node:path";
import type { UserInput } from "../../protocol/codex/v2/UserInput.ts";
import { limits } from "../../protocol/limits.ts";
import type { Attachment, Message } from "../../protocol/messages.ts";
import { idInCodex } from "../../protocol/outfit.ts";
import { resolvePath } from "../../protocol/paths.ts";
import type { Link } from "../link/link.ts";
import { guest } from "../sandbox/description.ts";
import type { Workspace } from "../snapshots/workspace.ts";
import type { TaskRecord } from "./record.ts";
import type { TurnEntries } from "./turn-entries.ts";

type Recipient = { workspace: Workspace; link: Link; record: TaskRecord; entries: TurnEntries; takesAudio: boolean };

type Named = Pick<Attachment, "id" | "name">;

const placeOf = ({ id, name }: Named): string => `attachments/${id.slice(0, 12)}/${path.basename(name)}`;

const listing = (title: string, paths: string[]): string =>
  paths.length > 0 ? `\n\n${title}:\n- ${paths.join("\n- ")}` : "";

export async function fetchAttachments(workspace: Workspace, link: Link, attachments: Named[]): Promise<void> {
  for (const attachment of attachments) {
    const file = workspace.path(`given/${placeOf(attachment)}`);
    await fs.mkdir(path.dirname(file), { recursive: true });
    await fs.writeFile(file, await link.download(attachment.id));
  }
}

/** Brings a message's attachments into the sandbox, read-only and outside the repository, and gives Codex's input for it. */
export async function inputFor(
  { prompt, attachments, references = [] }: Message,
  { workspace, link, record, entries, takesAudio }: Recipient,
): Promise<UserInput[]> {
  await fetchAttachments(workspace, link, attachments);
  const earlier = record.content.attachments ?? [];
  const added = attachments.filter(({ id }) => !earlier.some((other) => other.id === id));
  if (added.length > 0)
    record.update({ attachments: [...earlier, ...added.map(({ id, name }) => ({ id, name, turn: entries.turn }))] });

  // Every request to the model repeats the thread's images and recordings, so too many would make it too large for good.
  const shown: Attachment[] = [];
  for (const media of attachments.filter(({ image, audio }) => image || audio)) {
    const imageBytes = (record.content.imageBytes ?? 0) + media.bytes;
    const leaveOut = (cause: string): void =>
      entries.notice("warning", `${cause}, so Codex gets ${media.name} as a file only.`);
    if (media.audio && !takesAudio) leaveOut("This turn's model takes no audio");
    else if (imageBytes > limits.threadImageBytes)
      leaveOut(`This task has no room for more ${media.audio ? "recordings" : "images"}`);
    else {
      record.update({ imageBytes });
      shown.push(media);
    }
  }
  const pathOf = (attachment: Attachment): string => `${guest.given}/${placeOf(attachment)}`;
  const locate = (path: string): string => resolvePath(workspace.repository, path);
  const files = references.flatMap((reference) => (reference.kind === "file" ? locate(reference.path) : []));
  const text = prompt + listing("Referenced files", files) + listing("Attached files", attachments.map(pathOf));
  return [
    { type: "text", text, text_elements: [] },
    ...references.flatMap((each): UserInput[] => {
      if (each.kind === "plugin")
        return [{ type: "mention", name: each.name, path: `plugin://${idInCodex(each.name)}` }];
      return each.kind === "skill" ? [{ type: "skill", name: each.name, path: locate(each.path) }] : [];
    }),
    ...shown.map((media): UserInput => ({ type: media.audio ? "localAudio" : "localImage", path: pathOf(media) })),
  ];
}
