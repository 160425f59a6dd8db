import type { ReactNode } from "react";
import { Fields } from "../conversation/items/generic.tsx";
import type { Wish } from "./asking.ts";

/** Each argument as it is sent, also one that is empty. Nothing if the text was cut. */
function argumentsIn(text: string): Record<string, string> | undefined {
  try {
    const shown = (value: unknown): string =>
      typeof value === "string" && value.trim() ? value : JSON.stringify(value);
    return Object.fromEntries(Object.entries(JSON.parse(text)).map(([name, value]) => [name, shown(value)]));
  } catch {
    return undefined;
  }
}

/** The arguments, the message or the context. */
export function WishText({ kind, text }: Pick<Wish, "kind" | "text">): ReactNode {
  const values = kind === "toolCall" && argumentsIn(text);
  if (values) return <Fields values={values} />;
  return (
    text && <p className="rounded-lg border bg-sunken px-3 py-2 whitespace-pre-wrap text-ink wrap-anywhere">{text}</p>
  );
}
