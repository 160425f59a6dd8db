import { Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { isItem } from "../../../protocol/items.ts";
import type { CodexItem } from "../../../protocol/journal.ts";
import { t } from "../../language/text.ts";
import { MarkdownImage } from "../../markdown/image.tsx";
import { Answer } from "./answer.tsx";
import { Fields } from "./generic.tsx";
import { failureOf, type ItemProps, Step } from "./item.tsx";

type Call = { name: string; status?: string; given: unknown; answer: unknown[]; error?: string };

function callOf(item: CodexItem): Call | undefined {
  if (isItem(item, "mcpToolCall")) {
    const { server, tool, status, result, error } = item;
    const answer = result?.content.length ? result.content : [result?.structuredContent];
    return { name: `${server}.${tool}`, status, given: item.arguments, answer, error: error?.message };
  }
  if (!isItem(item, "dynamicToolCall")) return undefined;
  const name = [item.namespace, item.tool].filter(Boolean).join(".");
  return { name, status: item.status, given: item.arguments, answer: item.contentItems ?? [] };
}

function AnswerPart({ part }: { part: unknown }): ReactNode {
  if (!(part instanceof Object)) return null;
  if ("data" in part && "mimeType" in part && String(part.mimeType).startsWith("image/")) {
    return (
      <div className="markdown">
        <MarkdownImage href={`data:${part.mimeType};base64,${part.data}`} text="" />
      </div>
    );
  }
  return "text" in part && typeof part.text === "string" ? <Answer text={part.text} /> : <Fields values={part} />;
}

type ToolCallProps = Pick<ItemProps, "item" | "state" | "cut"> & {
  /** What is known better than the item knows it: how the call ended, and its details. */
  record?: { note: ReactNode; details: ReactNode } | undefined;
};

export function ToolCallItem({ item, state, cut, record }: ToolCallProps): ReactNode {
  const call = callOf(item);
  if (!call) return null;
  const { name, status, given, answer, error } = call;
  const values = given instanceof Object ? given : { input: given };
  const gist = Object.values(values).find((value) => typeof value === "string");
  return (
    <Step
      icon={Wrench}
      state={record ? "done" : state}
      title={state === "open" ? t("Calling") : t("Called")}
      subject={gist ? `${name} · ${gist.slice(0, 200)}` : name}
      note={record ? record.note : failureOf(status)}
    >
      {record?.details ?? (
        <>
          <Fields values={values} />
          {answer.map((part, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a part has no identity but its place
            <AnswerPart key={index} part={part} />
          ))}
          {error && <p className="wrap-anywhere text-bad">{error}</p>}
          {cut}
        </>
      )}
    </Step>
  );
}
