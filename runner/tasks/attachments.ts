import fs from "node:fs/promises";
import path from "node:path";
import type { UserInput } from "../../protocol/codex/v2/UserInput.ts";
import type { Attachment, Message } from "../../protocol/messages.ts";
import type { Link } from "../link/link.ts";
import { guest } from "../sandbox/description.ts";
import type { Workspace } from "../snapshots/workspace.ts";

const placeOf = ({ id, name }: Attachment): string => `attachments/${id.slice(0, 12)}/${path.basename(name)}`;

/** Brings a message's attachments into the sandbox, read-only and outside the repository, and gives Codex's input for it. */
export async function inputFor(
  { prompt, attachments }: Message,
  workspace: Workspace,
  link: Link,
): Promise<UserInput[]> {
  for (const attachment of attachments) {
    const file = workspace.path(`given/${placeOf(attachment)}`);
    await fs.mkdir(path.dirname(file), { recursive: true });
    await fs.writeFile(file, await link.download(attachment.id));
  }
  const pathOf = (attachment: Attachment): string => `${guest.given}/${placeOf(attachment)}`;
  const listing = attachments.map((attachment) => `\n- ${pathOf(attachment)}`).join("");
  return [
    { type: "text", text: listing ? `${prompt}\n\nAttached files:${listing}` : prompt, text_elements: [] },
    ...attachments
      .filter(({ image }) => image)
      .map((image): UserInput => ({ type: "localImage", path: pathOf(image) })),
  ];
}
