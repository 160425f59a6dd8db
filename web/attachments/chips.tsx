import { FileText, Image, Mic, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Attachment } from "../../protocol/messages.ts";
import { t } from "../language/text.ts";
import { Button } from "../ui/button.tsx";
import { byteSize } from "../ui/quantities.ts";

export const CHIP =
  "flex min-h-control max-w-full min-w-0 items-center gap-1.5 rounded-md border bg-sunken pl-2 text-xs";

export function AttachmentLabel({ name, bytes, image, audio }: Attachment): ReactNode {
  const Icon = image ? Image : audio ? Mic : FileText;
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
      <Button
        look="quiet"
        icon={X}
        label={t("Remove {name}", { name })}
        className="-ml-1 *:size-3.5"
        onClick={onRemove}
      />
    </li>
  );
}
