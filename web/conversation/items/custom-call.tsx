import type { ReactNode } from "react";
import type { ToolCall } from "../../../protocol/tool-calls.ts";
import { CallRecord } from "../../tools/call-record.tsx";
import { OUTCOMES, useCalls } from "../../tools/calls.ts";
import { Settling } from "../../tools/settling.tsx";
import { ErrorNote } from "../../ui/problem.tsx";
import type { ItemProps } from "./item.tsx";
import { ToolCallItem } from "./tool-call.tsx";

const COLOURS: Partial<Record<ToolCall["status"], string>> = { failed: "text-bad", unknown: "text-warn" };

/** Codex knows only that the call did not succeed. The log knows whether it failed, and how it was settled. */
function UnsuccessfulCall({ task, turn, ...props }: ItemProps): ReactNode {
  const log = useCalls({ task: task.id, item: props.item.id });
  // A model may use an id again in a later turn.
  const call = log.data?.calls.find((each) => each.turn === turn);
  const record = call && {
    note: <span className={COLOURS[call.status]}>{OUTCOMES[call.status].label.toLowerCase()}</span>,
    details: <CallRecord call={call} />,
  };
  return (
    <>
      <ToolCallItem {...props} record={record} />
      <div className="mb-2 empty:hidden md:ml-5.5">
        {call?.status === "unknown" && <Settling call={call} />}
        {!log.data && <ErrorNote error={log.error} retry={log.refetch} />}
      </div>
    </>
  );
}

export function CustomCallItem(props: ItemProps): ReactNode {
  const isInOrder = props.state === "open" || props.item.status === "completed";
  return isInOrder ? <ToolCallItem {...props} /> : <UnsuccessfulCall {...props} />;
}
