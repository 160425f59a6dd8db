import { Bot } from "lucide-react";
import type { ReactNode } from "react";
import { isItem } from "../../../protocol/items.ts";
import { type ItemProps, Step } from "./item.tsx";

const TITLES = new Map([
  ["started", "Started the sub-agent"],
  ["interacted", "Wrote to the sub-agent"],
  ["interrupted", "Interrupted the sub-agent"],
  ["completed", "Heard back from the sub-agent"],
]);

export function SubAgentItem({ item, state }: ItemProps): ReactNode {
  if (!isItem(item, "subAgentActivity")) return null;
  const title = TITLES.get(item.kind ?? "") ?? "Sub-agent";
  return <Step icon={Bot} state={state} title={title} subject={item.agentPath?.replace(/^\/root\//, "")} />;
}
