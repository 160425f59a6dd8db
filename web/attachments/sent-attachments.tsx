import { Download } from "lucide-react";
import type { ReactNode } from "react";
import type { Attachment } from "../../protocol/messages.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { useTeam } from "../sync/session.ts";
import { routesOf } from "../tasks/addresses.ts";
import { Chevron } from "../ui/disclosure.tsx";
import { useKept } from "../ui/kept.ts";
import { AttachmentLabel, CHIP } from "./chips.tsx";

/** A larger image costs a phone enough to be worth asking for. */
const UNASKED_BYTES = 200_000;

const ACTIVE_CHIP = `${CHIP} pr-2 hover:bg-hover`;

function Picture({ attachment, url }: { attachment: Attachment; url: string }): ReactNode {
  const [open, setOpen] = useKept(attachment.id, attachment.bytes <= UNASKED_BYTES);
  return (
    <div className="flex max-w-full flex-col items-end gap-1">
      <button type="button" aria-expanded={open} className={ACTIVE_CHIP} onClick={() => setOpen(!open)}>
        <AttachmentLabel {...attachment} />
        <Chevron open={open} />
      </button>
      {open && (
        // Its size is fixed, so that nothing moves when it arrives.
        <a href={url} target="_blank" rel="noopener" className="h-44 w-64 max-w-full rounded-lg border bg-sunken p-1">
          <img
            src={url}
            alt={t("Preview of {name}", { name: attachment.name })}
            loading="lazy"
            className="size-full object-scale-down"
          />
        </a>
      )}
    </div>
  );
}

export function SentAttachments({ task, attachments }: { task: string; attachments: Attachment[] }): ReactNode {
  const team = useTeam();
  return (
    <div className="flex max-w-full flex-wrap items-start justify-end gap-1.5">
      {attachments.map((attachment) => {
        const { id, name, image, audio } = attachment;
        const url = client.url(`GET ${routesOf(task)}/attachments/:attachment`, {
          team,
          task,
          chat: task,
          attachment: id,
        });
        if (image) return <Picture key={id} attachment={attachment} url={url} />;
        const link = (
          <a key={id} href={url} download={name} className={ACTIVE_CHIP}>
            <AttachmentLabel {...attachment} />
            <Download className="size-3.5 text-soft" />
          </a>
        );
        if (!audio) return link;
        return (
          <div key={id} className="flex max-w-full flex-col items-end gap-1">
            {link}
            {/* biome-ignore lint/a11y/useMediaCaption: a person's own recording comes with no text */}
            <audio
              controls
              preload="none"
              src={url}
              aria-label={t("Play {name}", { name })}
              className="h-11 max-w-full"
            />
          </div>
        );
      })}
    </div>
  );
}
