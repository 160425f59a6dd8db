import { Globe } from "lucide-react";
import type { ReactNode } from "react";
import { isItem } from "../../../protocol/items.ts";
import { t } from "../../language/text.ts";
import { type ItemProps, Step } from "./item.tsx";

export function WebSearchItem({ item, state }: ItemProps): ReactNode {
  if (!isItem(item, "webSearch")) return null;
  const page = item.action?.type === "openPage" || item.action?.type === "findInPage" ? item.action.url : null;
  return (
    <Step
      icon={Globe}
      state={state}
      title={page ? t("Opened the page") : t("Searched the web")}
      subject={page ?? item.query}
    />
  );
}
