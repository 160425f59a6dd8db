import { BookMarked } from "lucide-react";
import type { ReactNode } from "react";
import type { MemoryMode } from "../../protocol/memory.ts";
import { type Draft, editDraft, type Start } from "../composer/draft.ts";
import { t } from "../language/text.ts";
import type { Store } from "../sync/store.ts";
import { Button } from "../ui/button.tsx";
import { modeLabel } from "./mode.tsx";
import { ModeDialog } from "./mode-dialog.tsx";

type Props = { draft: Store<Draft>; start: Start; isOpen: boolean; onOpen(isOpen: boolean): void };

/** The mode of a task that has yet to start. It stays in view once it has been chosen. */
export default function NewTaskMode({ draft, start, isOpen, onOpen }: Props): ReactNode {
  const chosen = start.settings.memory;

  function set(memory: MemoryMode): void {
    editDraft(draft, { settings: { ...draft.get().settings, memory } });
    onOpen(false);
  }

  return (
    <>
      {chosen && (
        <Button look="quiet" icon={BookMarked} className="text-accent!" onClick={() => onOpen(true)}>
          {t("Memory: {mode}", { mode: modeLabel(chosen) })}
        </Button>
      )}
      {isOpen && <ModeDialog audience={start} initial={chosen} onSet={set} onClose={() => onOpen(false)} />}
    </>
  );
}
