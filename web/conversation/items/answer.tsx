import type { ReactNode } from "react";
import { t } from "../../language/text.ts";
import { Fields } from "./generic.tsx";
import { Output } from "./item.tsx";

/** Many tools answer with JSON inside their text. */
export function parsed(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return value instanceof Object ? value : undefined;
  } catch {
    return undefined;
  }
}

/** What a tool or a hook has said. */
export function Answer({ text, label = t("The tool's answer") }: { text: string; label?: string }): ReactNode {
  const values = parsed(text);
  if (values) return <Fields values={values} />;
  return (
    <div className="overflow-hidden rounded-lg border bg-sunken">
      <Output label={label} text={text} />
    </div>
  );
}
