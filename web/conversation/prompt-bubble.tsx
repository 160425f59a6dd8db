import { CornerDownRight, FoldVertical, Target } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { EntryBody } from "../../protocol/journal.ts";
import { SentAttachments } from "../attachments/sent-attachments.tsx";
import { Button } from "../ui/button.tsx";
import { Ago } from "../ui/time.tsx";

/** As much of a long prompt as shows at first. */
const OPENING = /^(?:[^\n]{0,200}\n?){0,12}/u;

type MessageBody = Extract<EntryBody, { kind: "message" }>;

const ACTIONS: Record<MessageBody["action"], { icon: ReactNode; words: string } | null> = {
  prompt: null,
  steer: { icon: <CornerDownRight />, words: "Steered" },
  goal: { icon: <Target />, words: "Goal" },
  compact: { icon: <FoldVertical />, words: "Compact the context" },
};

type PromptProps = { task: string; message: MessageBody; text: string; cut: ReactNode };

export function PromptBubble({
  task,
  message: { action, attachments, author, at },
  text,
  cut,
}: PromptProps): ReactNode {
  const kind = ACTIONS[action];
  const [open, setOpen] = useState(false);
  const opening = text.match(OPENING)?.[0] ?? text;
  const isLong = opening.length < text.trimEnd().length;
  return (
    <div className={`flex flex-col items-end gap-1 ${action === "steer" ? "py-2" : ""}`}>
      <div className="max-w-[88%] rounded-xl rounded-br-sm bg-selected px-3.5 py-2">
        {kind && (
          <p className="flex items-center gap-1.5 py-0.5 text-xs font-medium text-soft *:size-3.5">
            {kind.icon}
            {kind.words}
          </p>
        )}
        <p className="text-base wrap-anywhere whitespace-pre-wrap">
          {isLong && !open ? `${opening.trimEnd()}…` : text}
        </p>
        {(open || !isLong) && cut}
        {isLong && (
          <Button look="quiet" aria-expanded={open} className="-ml-2.5" onClick={() => setOpen(!open)}>
            {open ? "Show less" : "Show more"}
          </Button>
        )}
      </div>
      <SentAttachments task={task} attachments={attachments} />
      <p className="text-xs text-soft">
        {author.name} · <Ago time={at} />
      </p>
    </div>
  );
}
