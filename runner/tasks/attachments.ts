import fs from "node:fs/promises";
import path from "node:path";
import type { UserInput } from "../../protocol/codex/v2/UserInput.ts";
import { limits } from "../../protocol/limits.ts";
import type { Attachment, Message } from "../../protocol/messages.ts";
import type { Link } from "../link/link.ts";
import { guest } from "../sandbox/description.ts";
import type { Workspace } from "../snapshots/workspace.ts";
import type { TaskRecord } from "./record.ts";
import type { TurnEntries } from "./turn-entries.ts";

type Recipient = { workspace: Workspace; link: Link; record: TaskRecord; entries: TurnEntries };

const placeOf = ({ id, name }: Attachment): string => `attachments/${id.slice(0, 12)}/${path.basename(name)}`;

/** Brings a message's attachments into the sandbox, read-only and outside the repository, and gives Codex's input for it. */
export async function inputFor(
  { prompt, attachments }: Message,
  { workspace, link, record, entries }: Recipient,
): Promise<UserInput[]> {
  for (const attachment of attachments) {
    const file = workspace.path(`given/${placeOf(attachment)}`);
    await fs.mkdir(path.dirname(file), { recursive: true });
    await fs.writeFile(file, await link.download(attachment.id));
  }

  // Every request to the model repeats the thread's images, so too many would make it too large for good.
  const shown: Attachment[] = [];
  for (const image of attachments.filter((attachment) => attachment.image)) {
    const imageBytes = (record.content.imageBytes ?? 0) + image.bytes;
    if (imageBytes > limits.threadImageBytes) {
      entries.notice("warning", `This task has no room for more images, so Codex gets ${image.name} as a file only.`);
      continue;
    }
    record.update({ imageBytes });
    shown.push(image);
  }
  const pathOf = (attachment: Attachment): string => `${guest.given}/${placeOf(attachment)}`;
  const listing = attachments.map((attachment) => `\n- ${pathOf(attachment)}`).join("");
  return [
    { type: "text", text: listing ? `${prompt}\n\nAttached files:${listing}` : prompt, text_elements: [] },
    ...shown.map((image): UserInput => ({ type: "localImage", path: pathOf(image) })),
  ];
}
