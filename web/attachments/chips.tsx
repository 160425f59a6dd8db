import { FileText, Image, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Attachment } from "../../protocol/messages.ts";
import { Button } from "../ui/button.tsx";
import { ProblemNote } from "../ui/problem.tsx";
import { byteSize } from "../ui/quantities.ts";
import { Spinner } from "../ui/status.tsx";
import type { Uploads } from "./uploads.ts";

export const CHIP =
  "flex min-h-control max-w-full min-w-0 items-center gap-1.5 rounded-md border bg-sunken pl-2 text-xs";

export function AttachmentLabel({ name, bytes, image }: Attachment): ReactNode {
  const Icon = image ? Image : FileText;
  return (
    <>
      <Icon className="size-3.5 text-soft" />
      <span className="max-w-56 truncate">{name}</span>
      <span className="shrink-0 text-soft">{byteSize(bytes)}</span>
    </>
  );
}

export function Chip({ name, onRemove, children }: { name: string; onRemove(): void; children: ReactNode }): ReactNode {
  return (
    <li className={CHIP}>
      {children}
      <Button look="quiet" icon={X} label={`Remove ${name}`} className="-ml-1 *:size-3.5" onClick={onRemove} />
    </li>
  );
}

type DraftChipsProps = { attachments: Attachment[]; uploads: Uploads; onChange(attachments: Attachment[]): void };

export function AttachmentChips({ attachments, uploads, onChange }: DraftChipsProps): ReactNode {
  return (
    <>
      {attachments.map((attachment, index) => (
        <Chip key={attachment.id} name={attachment.name} onRemove={() => onChange(attachments.toSpliced(index, 1))}>
          <AttachmentLabel {...attachment} />
        </Chip>
      ))}
      {uploads.pending.map((upload) => (
        <Chip key={upload.id} name={upload.file.name} onRemove={() => uploads.cancel(upload)}>
          <Spinner className="size-3.5 text-soft" />
          <span className="max-w-56 truncate">{upload.file.name}</span>
          <span className="shrink-0 text-soft">Uploading</span>
        </Chip>
      ))}
    </>
  );
}

export function UploadRefusals({ uploads: { refusals, dismiss } }: { uploads: Uploads }): ReactNode {
  if (refusals.length === 0) return null;
  const hint = refusals.length === 1 ? "It was not attached." : "They were not attached.";
  return (
    <div className="max-h-44 overflow-y-auto">
      <ProblemNote problem={{ code: "too_large", message: refusals.join("\n"), hint }}>
        <Button onClick={dismiss}>Dismiss</Button>
      </ProblemNote>
    </div>
  );
}
