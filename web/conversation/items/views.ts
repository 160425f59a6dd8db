import { type ComponentType, createElement, type ReactNode } from "react";
import { CommandItem } from "./command.tsx";
import { FileChangeItem } from "./file-change.tsx";
import { GenericItem } from "./generic.tsx";
import { ImageItem } from "./image.tsx";
import { CompactionItem, SleepItem } from "./interludes.tsx";
import type { ItemProps } from "./item.tsx";
import { PlanItem } from "./plan.tsx";
import { ReasoningItem } from "./reasoning.tsx";
import { SubAgentCallItem, SubAgentItem } from "./sub-agent.tsx";
import { TodoListItem } from "./todo-list.tsx";
import { ToolCallItem } from "./tool-call.tsx";
import { WebSearchItem } from "./web-search.tsx";

const VIEWS = new Map<string, ComponentType<ItemProps>>([
  ["plan", PlanItem],
  ["reasoning", ReasoningItem],
  ["commandExecution", CommandItem],
  ["fileChange", FileChangeItem],
  ["todoList", TodoListItem],
  ["mcpToolCall", ToolCallItem],
  ["dynamicToolCall", ToolCallItem],
  ["imageView", ImageItem],
  ["imageGeneration", ImageItem],
  ["contextCompaction", CompactionItem],
  ["sleep", SleepItem],
  ["collabAgentToolCall", SubAgentCallItem],
  ["subAgentActivity", SubAgentItem],
  ["webSearch", WebSearchItem],
]);

/** Any item but a message, whose code comes with the page. */
export function ItemView(props: ItemProps): ReactNode {
  return createElement(VIEWS.get(props.item.type) ?? GenericItem, props);
}
