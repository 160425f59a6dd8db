import { Globe } from "lucide-react";
import type { ReactNode } from "react";
import { isItem } from "../../../protocol/items.ts";
import { type ItemProps, Step } from "./item.tsx";

export function WebSearchItem({ item, state }: ItemProps): ReactNode {
  if (!isItem(item, "webSearch")) return null;
  return <Step icon={Globe} state={state} title="Searched the web" subject={item.query} />;
}
