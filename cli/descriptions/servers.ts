import type { Transport } from "../../protocol/extensions.ts";
import type { FoundServer, ServerResult, ServerTool } from "../../protocol/inspection.ts";
import { indented, oneLine, table } from "../terminal.ts";

export const SERVER_STATES: Record<FoundServer["state"], string> = {
  ready: "ready",
  starting: "starting",
  notStarted: "not started",
  unreachable: "unreachable",
  notAuthorised: "not authorised",
  toolsUnavailable: "tools unavailable",
};

export const describeTransport = (transport: Transport): string =>
  transport.type === "http" ? transport.url : oneLine([transport.command, ...transport.args].join(" "), 80);

/** Each argument's own schema, which a server may have written in any shape. */
export const argumentsOf = ({ inputSchema }: ServerTool): Map<string, Record<string, unknown>> =>
  new Map(Object.entries(Object(inputSchema.properties)).map(([name, schema]) => [name, Object(schema)]));

const shown = (value: unknown): string => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

export function describeTool(tool: ServerTool): string {
  const required = [tool.inputSchema.required].flat();
  const rows = [...argumentsOf(tool)].map(([name, schema]) => [
    name,
    [schema.enum ?? schema.type].flat().map(shown).join("|"),
    required.includes(name) ? "required" : "",
    shown(schema.description),
  ]);
  const head = `${oneLine(tool.name)}${tool.readOnly ? " (read-only)" : ""}`;
  return `${head}\n${indented([tool.description, table(rows)].filter(Boolean).join("\n\n"))}`;
}

function describeBlock({ type, text, uri, mimeType, resource }: Record<string, unknown>): string {
  const inner: Record<string, unknown> = Object(resource);
  const own = text ?? inner.text;
  if (typeof own === "string") return own;
  return `[${[type, uri ?? inner.uri, mimeType ?? inner.mimeType].filter(Boolean).map(shown).join(" ")}]`;
}

export function describeResult({ content, structuredContent }: ServerResult): string {
  return content.length > 0 ? content.map(describeBlock).join("\n") : JSON.stringify(structuredContent ?? {}, null, 2);
}
