import { Globe, KeyRound, SquareTerminal } from "lucide-react";
import { type ReactNode, useState } from "react";
import { EXAMPLES } from "../../protocol/examples.ts";
import type { ExtensionOf } from "../../protocol/extensions.ts";
import { Adding } from "../extensions/adding.tsx";
import { ExtensionRow } from "../extensions/extension-row.tsx";
import { ofKind, useExtensions } from "../extensions/extensions.ts";
import { PlacePicker, useLack } from "../extensions/place.tsx";
import { Section } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { Rows } from "../settings/rows.tsx";
import { Caution } from "../ui/caution.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { CallLog } from "./call-log.tsx";
import { ReplaceSecretDialog } from "./secret.tsx";
import { ToolDialog } from "./tool-dialog.tsx";

type Tool = ExtensionOf<"tool">;

function ToolRow({ tool, tools, onEdit }: { tool: Tool; tools: Tool[]; onEdit(): void }): ReactNode {
  const { id, name, description, backend } = tool;
  const [isReplacing, setReplacing] = useState(false);
  const isEndpoint = backend.type === "endpoint";
  const detail = (
    <>
      <span className="line-clamp-2">{description}</span>
      <code className="line-clamp-1">{isEndpoint ? backend.url : backend.command}</code>
    </>
  );
  return (
    <ExtensionRow
      extension={tool}
      rivals={tools}
      icon={isEndpoint ? Globe : SquareTerminal}
      detail={detail}
      loss={t("No task can call it any more. Its calls stay in the log.")}
      actions={isEndpoint ? [{ label: t("Replace the secret"), icon: KeyRound, act: () => setReplacing(true) }] : []}
      onEdit={onEdit}
    >
      {isReplacing && <ReplaceSecretDialog id={id} name={name} onClose={() => setReplacing(false)} />}
    </ExtensionRow>
  );
}

function Tools(): ReactNode {
  const list = useExtensions();
  const [editing, setEditing] = useState<{ tool?: Tool }>();
  if (!list.data) return <Pending query={list} />;
  const tools = ofKind(list.data.extensions, "tool");
  return (
    <>
      <Rows label={t("Custom tools")} empty={t("There is no custom tool yet.")}>
        {tools.map((tool) => (
          <ToolRow key={tool.id} tool={tool} tools={tools} onEdit={() => setEditing({ tool })} />
        ))}
      </Rows>
      <Adding
        label={t("Add a tool")}
        exampleLabel={t("Add the echo example")}
        example={EXAMPLES.tool}
        stored={tools}
        onAdd={() => setEditing({})}
      />
      {editing && <ToolDialog {...editing} onClose={() => setEditing(undefined)} />}
    </>
  );
}

export default function ToolsSection(): ReactNode {
  const lack = useLack("runner");
  return (
    <>
      <Section
        title={t("Custom tools")}
        description={t("Your own tools for Codex: a JSON Schema, with an endpoint or a command behind it.")}
      >
        <PlacePicker />
        {lack && <Caution>{lack}</Caution>}
        <Tools />
        <p className="text-xs text-soft">
          {t("A task keeps the list of tools that it started with, so a new tool reaches only new tasks.")}
        </p>
      </Section>
      <Section title={t("Tool calls")} description={t("The newest calls in the tasks that you can see.")}>
        <CallLog />
      </Section>
    </>
  );
}
