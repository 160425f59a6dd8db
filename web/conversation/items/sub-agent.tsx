import { Bot } from "lucide-react";
import type { ReactNode } from "react";
import { isItem } from "../../../protocol/items.ts";
import { t } from "../../language/text.ts";
import { failureOf, type ItemProps, Step } from "./item.tsx";

const TITLES = new Map([
  ["started", t("Started the sub-agent")],
  ["interacted", t("Wrote to the sub-agent")],
  ["interrupted", t("Interrupted the sub-agent")],
  ["completed", t("Heard back from the sub-agent")],
]);

export function SubAgentItem({ item, state }: ItemProps): ReactNode {
  if (!isItem(item, "subAgentActivity")) return null;
  const title = TITLES.get(item.kind ?? "") ?? t("Sub-agent");
  return <Step icon={Bot} state={state} title={title} subject={item.agentPath?.replace(/^\/root\//, "")} />;
}

const CALLS = new Map([
  ["spawnAgent", t("Asked for a sub-agent")],
  ["wait", t("Waited for sub-agents")],
  ["listAgents", t("Listed the sub-agents")],
  ["closeAgent", t("Closed a sub-agent")],
  ["interruptAgent", t("Interrupted the sub-agent")],
]);

export function SubAgentCallItem({ item, state, cut }: ItemProps): ReactNode {
  if (!isItem(item, "collabAgentToolCall")) return null;
  const title = CALLS.get(item.tool ?? "") ?? t("Wrote to the sub-agent");
  return (
    <Step icon={Bot} state={state} title={title} note={failureOf(item.status)}>
      {item.prompt ? <p className="wrap-anywhere whitespace-pre-wrap">{item.prompt}</p> : cut}
    </Step>
  );
}
