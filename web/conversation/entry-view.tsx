import { Info, Scissors, TriangleAlert } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { Entry, EntryContent } from "../../protocol/journal.ts";
import { CrashBoundary } from "../frame/crash-boundary.tsx";
import { RequestRow } from "../requests/request-row.tsx";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { Button } from "../ui/button.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { byteSize } from "../ui/quantities.ts";
import { CheckRow } from "./check-row.tsx";
import { viewOfItem } from "./items/views.ts";
import { PromptBubble } from "./prompt-bubble.tsx";

function Content({ task, body, text, cut }: EntryContent & { task: string; cut?: ReactNode }): ReactNode {
  switch (body.kind) {
    case "message":
      return <PromptBubble task={task} message={body} text={text} cut={cut} />;
    case "request":
      // While it waits, its card is pinned above the composer.
      return body.state.status !== "pending" && <RequestRow request={body.request} state={body.state} cut={cut} />;
    case "item": {
      const View = viewOfItem(body.item.type);
      return <View task={task} item={body.item} state={body.state} text={text} cut={cut} />;
    }
    case "notice":
      return (
        <p className="flex gap-2 py-1.25 text-soft wrap-anywhere *:mt-0.75 *:size-3.5">
          {body.level === "warning" ? <TriangleAlert className="text-warn" /> : <Info />}
          {text}
        </p>
      );
    case "check":
      return <CheckRow check={body.check} output={text} cut={cut} />;
    case "turnEnd":
    case "log":
      return null;
  }
}

type EntryProps = { task: string; entry: Entry };

function useWhole({ task, entry }: EntryProps): { content: EntryContent; cut: ReactNode } {
  const address = { team: useTeam(), task, position: String(entry.position) };
  const whole = useRead("GET /teams/:team/tasks/:task/entries/:position", address, {
    enabled: false,
    version: entry.whole?.blob,
  });
  if (!entry.whole) return { content: entry, cut: null };
  if (whole.data) return { content: whole.data, cut: null };
  const cut = (
    <div>
      <p className="flex items-center gap-1.5 text-xs text-soft">
        <Scissors className="size-3.5" />
        Cut for length.
        <Button look="quiet" busy={whole.isFetching} onClick={() => whole.refetch()}>
          Load all {byteSize(entry.whole.bytes)}
        </Button>
      </p>
      <ErrorNote error={whole.error} />
    </div>
  );
  return { content: entry, cut };
}

export const EntryView = memo(function EntryView(props: EntryProps): ReactNode {
  const { content, cut } = useWhole(props);
  // An item comes from the sandbox, and may not have the shape that its type promises.
  return (
    <CrashBoundary>
      <Content task={props.task} body={content.body} text={content.text} cut={cut} />
    </CrashBoundary>
  );
});
