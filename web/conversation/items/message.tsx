import type { ReactNode } from "react";
import { Markdown } from "../../ui/markdown.tsx";
import type { ItemProps } from "./item.tsx";

export function MessageItem({ text, cut }: ItemProps): ReactNode {
  return (
    <div className="py-1.5">
      <Markdown text={text} />
      {cut}
    </div>
  );
}
