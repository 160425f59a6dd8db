import { Anchor } from "lucide-react";
import { type ReactNode, useState } from "react";
import { EXAMPLES } from "../../protocol/examples.ts";
import type { ExtensionOf } from "../../protocol/extensions.ts";
import { Adding } from "../extensions/adding.tsx";
import { ExtensionRow } from "../extensions/extension-row.tsx";
import { ofKind, useExtensions } from "../extensions/extensions.ts";
import { PlacePicker, useViewpoint } from "../extensions/place.tsx";
import { Section } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { Rows } from "../settings/rows.tsx";
import { useRead } from "../sync/queries.ts";
import { Pending } from "../ui/placeholder.tsx";
import { Command, occasionOf } from "./definition.tsx";
import { FoundSection } from "./found-section.tsx";
import { HookDialog } from "./hook-dialog.tsx";
import { RunLog } from "./run-log.tsx";

type Hook = ExtensionOf<"hook">;

function HookRow({ hook, onEdit }: { hook: Hook; onEdit(): void }): ReactNode {
  return (
    <ExtensionRow
      extension={hook}
      icon={Anchor}
      detail={occasionOf(hook)}
      loss={t("From their next turn, tasks no longer run it. The records of its runs stay.")}
      onEdit={onEdit}
    >
      <div className="pr-2 pb-1">
        <Command command={hook.command} />
      </div>
    </ExtensionRow>
  );
}

function StoredHooks(): ReactNode {
  const list = useExtensions();
  const [editing, setEditing] = useState<{ hook?: Hook }>();
  if (!list.data) return <Pending query={list} />;
  const hooks = ofKind(list.data.extensions, "hook");
  return (
    <>
      <Rows label={t("Hooks")} empty={t("No hook has been added yet.")}>
        {hooks.map((hook) => (
          <HookRow key={hook.id} hook={hook} onEdit={() => setEditing({ hook })} />
        ))}
      </Rows>
      <Adding
        label={t("Add a hook")}
        exampleLabel={t("Add the example")}
        example={EXAMPLES.hook}
        stored={hooks}
        onAdd={() => setEditing({})}
      />
      {editing && <HookDialog {...editing} onClose={() => setEditing(undefined)} />}
    </>
  );
}

export default function HooksSection(): ReactNode {
  const { team, environment, isPending } = useViewpoint();
  const query = { environment: environment?.name };
  const runs = useRead("GET /teams/:team/hook-runs", { team, query }, { enabled: !isPending });
  return (
    <>
      <Section
        title={t("Hooks")}
        description={t("Commands that Codex runs in the sandbox at set points of a turn. Those of every scope run.")}
      >
        <PlacePicker />
        <StoredHooks />
      </Section>
      <FoundSection />
      <Section title={t("Runs of hooks")} description={t("From the newest tasks that you can see.")}>
        <RunLog linked log={runs} />
      </Section>
    </>
  );
}
