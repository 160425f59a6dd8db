import { Info, Scissors, TriangleAlert } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { Check } from "../../protocol/checks.ts";
import type { Entry, EntryContent } from "../../protocol/journal.ts";
import { CrashBoundary } from "../frame/crash-boundary.tsx";
import { t } from "../language/text.ts";
import type { Workspace } from "../markdown/workspace.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { Button } from "../ui/button.tsx";
import { Kept, useKept } from "../ui/kept.ts";
import { ErrorNote } from "../ui/problem.tsx";
import { byteSize } from "../ui/quantities.ts";
import { CheckRow } from "./check-row.tsx";
import { MessageItem } from "./items/message.tsx";
import { EditCard, EnvironmentNotice, ItemView, RequestRow } from "./later.tsx";
import { PromptBubble } from "./prompt-bubble.tsx";
import { type Scene, useEntry } from "./scene.ts";

type ContentProps = EntryContent & { task: Workspace; turn: number; position: number; cut: ReactNode };

export function NoticeLine({ level, text }: { level: "info" | "warning"; text: string }): ReactNode {
  return (
    <p className="flex gap-2 py-1.25 text-soft wrap-anywhere *:mt-0.75 *:size-3.5">
      {level === "warning" ? <TriangleAlert className="text-warn" /> : <Info />}
      {text}
    </p>
  );
}

function Content({ task, turn, position, body, text, cut }: ContentProps): ReactNode {
  switch (body.kind) {
    case "message":
      return <PromptBubble task={task.id} position={position} message={body} text={text} cut={cut} />;
    case "request":
      // While it waits, its card is pinned above the composer.
      return body.state.status !== "pending" && <RequestRow request={body.request} state={body.state} cut={cut} />;
    case "item": {
      const View = body.item.type === "agentMessage" ? MessageItem : ItemView;
      return <View task={task} turn={turn} item={body.item} state={body.state} text={text} cut={cut} />;
    }
    case "notice":
      if (body.blocked || body.build) return <EnvironmentNotice task={task.id} {...body} />;
      return <NoticeLine level={body.level} text={text} />;
    case "check":
      return <CheckRow check={body.check} output={text} cut={cut} />;
    case "maintenance":
      return (
        <CheckRow
          check={{ ...body.check, command: t("Maintenance for {files}", { files: body.check.command }) }}
          output={text}
          cut={cut}
        />
      );
    case "edit":
    case "turnEnd":
    case "workflow":
    case "log":
      return null;
  }
}

/** An entry, and the means to load the rest of it if it was cut. */
function Whole({ task, entry, receipt }: { task: Workspace; entry: Entry; receipt: Check | undefined }): ReactNode {
  const [wanted, setWanted] = useKept("whole");
  const address = { team: useTeam(), task: task.id, position: String(entry.position) };
  const whole = useRead("GET /teams/:team/tasks/:task/entries/:position", address, {
    enabled: wanted && entry.whole !== undefined,
    version: entry.whole?.blob,
  });
  const { body, text } = (entry.whole && whole.data) || entry;
  const cut = entry.whole && !whole.data && (
    <div>
      <p className="flex items-center gap-1.5 text-xs text-soft">
        <Scissors className="size-3.5" />
        {t("Cut for length.")}
        <Button look="quiet" busy={whole.isFetching} onClick={() => (wanted ? whole.refetch() : setWanted(true))}>
          {t("Load all {size}", { size: byteSize(entry.whole.bytes) })}
        </Button>
      </p>
      <ErrorNote error={whole.error} />
    </div>
  );
  // The turn's receipt knows what came later: whether the check failed before, and whether it is stale.
  const shown = body.kind === "check" && receipt?.entry === entry.id ? { ...body, check: receipt } : body;
  return <Content task={task} turn={entry.turn} position={entry.position} body={shown} text={text} cut={cut} />;
}

type EntryProps = { scene: Scene; position: number; receipt?: Check | undefined };

export const EntryView = memo(function EntryView({ scene, position, receipt }: EntryProps): ReactNode {
  const entry = useEntry(scene, position);
  if (entry?.body.kind === "edit") return <EditCard scene={scene} edit={entry.body.edit} />;
  // An item comes from the sandbox, and may not have the shape that its type promises.
  return (
    <CrashBoundary>
      <Kept value={scene.reading.keptAt(position)}>
        {entry && <Whole task={scene.task} entry={entry} receipt={receipt} />}
      </Kept>
    </CrashBoundary>
  );
});
