import type { ReactNode } from "react";
import type { ServerTool } from "../../protocol/inspection.ts";
import { t } from "../language/text.ts";
import { Fields } from "../reference/fields.tsx";
import { membersOf } from "../reference/shapes.ts";
import { Disclosure } from "../ui/disclosure.tsx";
import { Badge } from "../ui/status.tsx";
import { readSchema } from "./schema.ts";

function Arguments({ tool }: { tool: ServerTool }): ReactNode {
  const members = membersOf(readSchema(tool.inputSchema));
  if (members.length === 0) return <p className="text-xs text-soft">{t("It names no arguments.")}</p>;
  return (
    <div className="rounded-lg border px-3">
      <Fields isSent members={members} />
    </div>
  );
}

type ToolsProps = { tools: ServerTool[] /** Below an opened tool's schema. */; children?(tool: ServerTool): ReactNode };

export function Tools({ tools, children }: ToolsProps): ReactNode {
  if (tools.length === 0) return null;
  return (
    <Disclosure summary={t("{count} tool|{count} tools", { count: tools.length })}>
      <ul className="border-l pl-3">
        {tools.map((tool) => (
          <li key={tool.name} aria-label={tool.name}>
            <Disclosure
              summary={
                <>
                  <code className="min-w-0 text-xs wrap-anywhere text-ink">{tool.name}</code>
                  {tool.readOnly && <Badge>{t("Read-only")}</Badge>}
                </>
              }
            >
              <div className="flex flex-col gap-2 pr-2 pb-2 wrap-anywhere">
                <p className="whitespace-pre-wrap empty:hidden">{tool.description}</p>
                <Arguments tool={tool} />
                {children?.(tool)}
              </div>
            </Disclosure>
          </li>
        ))}
      </ul>
    </Disclosure>
  );
}
