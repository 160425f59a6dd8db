import { type ComponentType, createElement, type ReactNode } from "react";
import { deferred } from "../../frame/deferred.tsx";
import { LINE } from "../later.tsx";
import { CommandItem } from "./command.tsx";
import { FileChangeItem } from "./file-change.tsx";
import type { ItemProps } from "./item.tsx";
import { PlanItem } from "./plan.tsx";
import { ReasoningItem } from "./reasoning.tsx";
import { TodoListItem } from "./todo-list.tsx";

const RareItem = deferred(() => import("./rare.ts"), LINE);

const VIEWS = new Map<string, ComponentType<ItemProps>>([
  ["plan", PlanItem],
  ["reasoning", ReasoningItem],
  ["commandExecution", CommandItem],
  ["fileChange", FileChangeItem],
  ["todoList", TodoListItem],
]);

/** Any item but a message, whose code comes with the page. */
export function ItemView(props: ItemProps): ReactNode {
  return createElement(VIEWS.get(props.item.type) ?? RareItem, props);
}
