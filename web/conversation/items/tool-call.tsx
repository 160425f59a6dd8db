import { Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { isItem } from "../../../protocol/items.ts";
import { Fields } from "./generic.tsx";
import { Failure, type ItemProps, Step } from "./item.tsx";

export function ToolCallItem({ item, state, cut }: ItemProps): ReactNode {
  if (!isItem(item, "mcpToolCall")) return null;
  return (
    <Step
      icon={Wrench}
      state={state}
      title={state === "open" ? "Calling" : "Called"}
      subject={`${item.server}.${item.tool}`}
      note={item.status === "failed" && <Failure>failed</Failure>}
    >
      <Fields values={{ arguments: item.arguments, result: item.result?.content, error: item.error?.message }} />
      {cut}
    </Step>
  );
}
