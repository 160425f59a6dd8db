import { Plus } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import type { ModelConnection } from "../../protocol/models.ts";
import { t } from "../language/text.ts";
import { Button } from "../ui/button.tsx";
import { type Place, useMayChange } from "./connection.ts";
import { ConnectionForm } from "./connection-form.tsx";
import { SavedConnection } from "./saved-connection.tsx";

type SlotSetupProps = Place & {
  connection: ModelConnection | null;
  /** Shows the form at once while the slot is empty. */
  isNeeded: boolean;
  heading?: ReactNode;
};

/** One slot: its connection, or the form that fills it. */
export function SlotSetup({ connection, isNeeded, heading, ...place }: SlotSetupProps): ReactNode {
  const mayChange = useMayChange(place.personal);
  const box = useRef<HTMLDivElement>(null);
  const [asked, setAsked] = useState(false);
  const isUrged = isNeeded && !connection;
  const isEditing = mayChange && (asked || isUrged);

  /** The button that was pressed goes away, and would take the focus with it. */
  function edit(open: boolean): void {
    box.current?.focus({ preventScroll: true });
    setAsked(open);
  }

  return (
    <div ref={box} tabIndex={-1} className="flex flex-col gap-4 outline-none">
      <div className="flex items-center justify-between gap-3 empty:hidden">
        {heading}
        {!connection && !mayChange && <p className="shrink-0 text-soft">{t("Not connected @model")}</p>}
        {!connection && mayChange && !isEditing && (
          <Button icon={Plus} onClick={() => edit(true)}>
            {t("Connect @model")}
          </Button>
        )}
      </div>
      {isEditing && <ConnectionForm {...place} saved={connection} mayCancel={!isUrged} onClose={() => edit(false)} />}
      {connection && !isEditing && <SavedConnection connection={connection} onReplace={() => edit(true)} />}
    </div>
  );
}

/** The connection for tasks. An admin who has none makes the team's, and a member their own. */
export function ModelSetup({ connection }: { connection: ModelConnection | null }): ReactNode {
  const isAdmin = useMayChange(false);
  return <SlotSetup slot="codex" personal={connection?.personal ?? !isAdmin} connection={connection} isNeeded />;
}
