import type { ReactNode } from "react";
import { isItem } from "../../../protocol/items.ts";
import { Markdown } from "../../markdown/markdown.tsx";
import { Question } from "../later.tsx";
import type { ItemProps } from "./item.tsx";

export function MessageItem({ task, item, state, text, cut }: ItemProps): ReactNode {
  const questions = isItem(item, "agentMessage") ? item.questions : undefined;
  return (
    <div className="py-1.5">
      <Markdown text={text} task={task} growing={state === "open"} />
      {cut}
      {questions?.map((question, index) => {
        const id = `${item.id}-${index}`;
        return <Question key={id} task={task.id} id={id} title={question.title} options={question.options} />;
      })}
    </div>
  );
}
