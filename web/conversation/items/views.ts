import { type ComponentType, createElement, type ReactNode } from "react";
import { deferred } from "../../frame/deferred.tsx";
import { LINE } from "../later.tsx";
import { CommandItem } from "./command.tsx";
import { FileChangeItem } from "./file-change.tsx";
import { GenericItem } from "./generic.tsx";
import type { ItemProps } from "./item.tsx";
import { PlanItem } from "./plan.tsx";
import { ReasoningItem } from "./reasoning.tsx";
import { TodoListItem } from "./todo-list.tsx";

function rare(name: keyof typeof import("./rare.ts")): ComponentType<ItemProps> {
  return deferred<ItemProps>(async () => ({ default: (await import("./rare.ts"))[name] }), LINE);
}

const VIEWS = new Map<string, ComponentType<ItemProps>>([
  ["plan", PlanItem],
  ["reasoning", ReasoningItem],
  ["commandExecution", CommandItem],
  ["fileChange", FileChangeItem],
  ["todoList", TodoListItem],
  ["mcpToolCall", rare("ToolCallItem")],
  ["dynamicToolCall", rare("CustomCallItem")],
  ["hookRun", rare("HookItem")],
  ["imageView", rare("ImageItem")],
  ["imageGeneration", rare("ImageItem")],
  ["contextCompaction", rare("CompactionItem")],
  ["sleep", rare("SleepItem")],
  ["collabAgentToolCall", rare("SubAgentCallItem")],
  ["subAgentActivity", rare("SubAgentItem")],
  ["webSearch", rare("WebSearchItem")],
]);

/** Any item but a message, whose code comes with the page. */
export function ItemView(props: ItemProps): ReactNode {
  return createElement(VIEWS.get(props.item.type) ?? GenericItem, props);
}
