// The steps that most turns do without, as one part. Each is one line until it is unfolded.
export { CustomCallItem } from "./custom-call.tsx";
export { HookItem } from "./hook.tsx";
export { ImageItem } from "./image.tsx";
export { CompactionItem, SleepItem } from "./interludes.tsx";
export { SubAgentCallItem, SubAgentItem } from "./sub-agent.tsx";
export { ToolCallItem } from "./tool-call.tsx";
export { WebSearchItem } from "./web-search.tsx";
