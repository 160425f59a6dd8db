import { FoldVertical, Timer } from "lucide-react";
import type { ReactNode } from "react";
import { isItem } from "../../../protocol/items.ts";
import { t } from "../../language/text.ts";
import { duration } from "../../ui/quantities.ts";
import { type ItemProps, Step } from "./item.tsx";

export function CompactionItem({ state }: ItemProps): ReactNode {
  const title = state === "done" ? t("Compacted the context") : t("Compacting the context");
  return <Step icon={FoldVertical} state={state} title={title} />;
}

export function SleepItem({ item, state }: ItemProps): ReactNode {
  if (!isItem(item, "sleep")) return null;
  return (
    <Step icon={Timer} state={state} title={t("Paused for {duration}", { duration: duration(item.durationMs ?? 0) })} />
  );
}
