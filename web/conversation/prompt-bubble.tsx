import { CornerDownRight, FoldVertical, Link2, ListChecks, Mic, ScanSearch, Target } from "lucide-react";
import type { ReactNode } from "react";
import type { EntryBody } from "../../protocol/journal.ts";
import { t } from "../language/text.ts";
import { Button } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { useKept } from "../ui/kept.ts";
import { Ago } from "../ui/time.tsx";
import { SentAttachments, SentReferences } from "./later.tsx";
import { linkTo } from "./sharing.ts";

/** As much of a long prompt as shows at first. */
const OPENING = /^(?:[^\n]{0,200}\n?){0,12}/u;

type MessageBody = Extract<EntryBody, { kind: "message" }>;

const ACTIONS: Record<MessageBody["action"], { icon: ReactNode; words: string } | null> = {
  prompt: null,
  steer: { icon: <CornerDownRight />, words: t("Steered") },
  goal: { icon: <Target />, words: t("Goal") },
  compact: { icon: <FoldVertical />, words: t("Compact the context") },
  review: { icon: <ScanSearch />, words: t("Review") },
  check: { icon: <ListChecks />, words: t("Run the checks") },
  open: { icon: <ScanSearch />, words: t("Open the workspace for the planner") },
  call: { icon: <Mic />, words: t("Call") },
};

type PromptProps = { task: string; position: number; message: MessageBody; text: string; cut: ReactNode };

export function PromptBubble({
  task,
  position,
  message: { action, attachments, references, mentions, author, at },
  text,
  cut,
}: PromptProps): ReactNode {
  const kind = ACTIONS[action];
  const [open, setOpen] = useKept("open");
  const opening = text.match(OPENING)?.[0] ?? text;
  const isLong = opening.length < text.trimEnd().length;
  return (
    <div className={`flex flex-col items-end gap-1 ${action === "steer" ? "pt-2" : ""}`}>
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
            {open ? t("Show less") : t("Show more")}
          </Button>
        )}
      </div>
      {attachments.length > 0 && <SentAttachments task={task} attachments={attachments} />}
      {references && references.length > 0 && <SentReferences task={task} references={references} />}
      <div className="-mt-1 -mr-2 flex items-center text-xs text-soft touch:-mr-3.5 [&_svg]:size-3.5">
        <p className="text-right wrap-anywhere">
          {mentions?.length
            ? t("{author} mentioned {names}", {
                author: author.name,
                names: mentions.map(({ name }) => name).join(", "),
              })
            : author.name}{" "}
          · <Ago time={at} />
        </p>
        <CopyButton text={linkTo(task, position)} label={t("Copy a link to this message")} icon={Link2} />
      </div>
    </div>
  );
}
