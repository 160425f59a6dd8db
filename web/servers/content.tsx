import type { ReactNode } from "react";
import { Fields } from "../conversation/items/generic.tsx";
import { t } from "../language/text.ts";
import { recordOf } from "./schema.ts";

const SHOWN_CHARACTERS = 100_000;

function Text({ text }: { text: string }): ReactNode {
  return (
    <>
      <pre
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        className="max-h-80 overflow-y-auto rounded-lg border bg-sunken px-3 py-2 text-xs wrap-anywhere whitespace-pre-wrap"
      >
        {text.slice(0, SHOWN_CHARACTERS)}
      </pre>
      {text.length > SHOWN_CHARACTERS && (
        <p className="text-xs text-soft">
          {t("Only the first {count} characters are shown.", { count: SHOWN_CHARACTERS })}
        </p>
      )}
    </>
  );
}

export function Values({ values }: { values: unknown }): ReactNode {
  const json = JSON.stringify(values);
  // A row for each of thousands of values would stall the page.
  return values instanceof Object && json.length < SHOWN_CHARACTERS / 5 ? (
    <Fields values={values} />
  ) : (
    <Text text={json} />
  );
}

function textIn(base64: string): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.from(atob(base64), (c) => c.charCodeAt(0)));
  } catch {
    return undefined;
  }
}

/** Nothing here is markup or a link, and nothing loads from elsewhere. An SVG in an `img` runs no script. */
function Part({ part }: { part: Record<string, unknown> }): ReactNode {
  const { text, data, blob, mimeType } = { ...part, ...recordOf(part.resource) };
  if (typeof text === "string") return <Text text={text} />;
  const base64 = data ?? blob;
  if (typeof base64 !== "string") return <Values values={part} />;
  const type = typeof mimeType === "string" ? mimeType : "application/octet-stream";
  if (/^image\/[\w.+-]+$/.test(type))
    return <img src={`data:${type};base64,${base64}`} alt={t("Image")} className="max-h-80 max-w-full self-start" />;
  const decoded = /^text\/|json|xml/.test(type) ? textIn(base64) : undefined;
  if (decoded !== undefined) return <Text text={decoded} />;
  return (
    <p className="wrap-anywhere text-soft">{t("Data of the type {type}, which cannot be shown here.", { type })}</p>
  );
}

/** The parts of a tool's result, or of a resource. */
export function Content({ parts }: { parts: Record<string, unknown>[] }): ReactNode {
  // biome-ignore lint/suspicious/noArrayIndexKey: a part has no identity but its place
  return parts.map((part, index) => <Part key={index} part={part} />);
}
