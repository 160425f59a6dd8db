import { type ComponentType, createElement, type ReactNode } from "react";
import { deferred } from "../../frame/deferred.tsx";
import { LINE } from "../later.tsx";
import { CustomCallItem } from "./custom-call.tsx";
import { GenericItem } from "./generic.tsx";
import { HookItem } from "./hook.tsx";
import { ImageItem } from "./image.tsx";
import { CompactionItem, SleepItem } from "./interludes.tsx";
import type { ItemProps } from "./item.tsx";
import { SubAgentCallItem, SubAgentItem } from "./sub-agent.tsx";
import { ToolCallItem } from "./tool-call.tsx";
import { WebSearchItem } from "./web-search.tsx";

const VIEWS = new Map<string, ComponentType<ItemProps>>([
  ["mcpToolCall", ToolCallItem],
  ["dynamicToolCall", CustomCallItem],
  ["hookRun", HookItem],
  ["imageView", ImageItem],
  ["imageGeneration", ImageItem],
  ["contextCompaction", CompactionItem],
  ["sleep", SleepItem],
  ["collabAgentToolCall", SubAgentCallItem],
  ["subAgentActivity", SubAgentItem],
  ["webSearch", WebSearchItem],
  ["app", deferred(() => import("../../mcp-apps/app-item.tsx"), LINE)],
  ["appEffect", deferred(() => import("../../mcp-apps/effect-item.tsx"), LINE)],
  ["speech", deferred(() => import("../../voice/speech-item.tsx"), LINE)],
  ["generatedImage", deferred(() => import("../../image-generation/image-item.tsx"), LINE)],
]);

/** The items that most turns do without, as one part. */
export default function RareItem(props: ItemProps): ReactNode {
  return createElement(VIEWS.get(props.item.type) ?? GenericItem, props);
}
