import type { ReactNode } from "react";
import { t } from "../language/text.ts";
import type { PanelProps } from "../panels/panel-kinds.ts";
import { Part, Parts } from "../panels/part.tsx";
import { useEntries } from "../sync/journal.ts";
import { CallLog } from "./call-log.tsx";

export default function CallsPanel({ task, journal }: PanelProps): ReactNode {
  const states = useEntries(journal, (entries) =>
    entries
      .flatMap(({ body }) => (body.kind === "item" && body.item.type === "dynamicToolCall" ? body.state : []))
      .join(),
  );
  return (
    <Parts>
      <Part title={t("Calls of custom tools")}>
        <CallLog task={task.id} anew={`${task.turn.status} ${states}`} />
      </Part>
    </Parts>
  );
}
