import { AppWindow } from "lucide-react";
import { type ReactNode, useCallback } from "react";
import { type ItemProps, Step } from "../conversation/items/item.tsx";
import { t } from "../language/text.ts";
import { useStore } from "../sync/store.ts";
import { Button } from "../ui/button.tsx";
import { Caution } from "../ui/caution.tsx";
import { heights, reveal, setFor, slots, stage } from "./stage.ts";

const FIRST_HEIGHT_PX = 240;

/** The app itself lies over this. */
function Slot({ app }: { app: string }): ReactNode {
  const height = useStore(heights)[app] ?? FIRST_HEIGHT_PX;
  const offer = useCallback(
    (slot: HTMLDivElement) => {
      setFor(slots, app, slot);
      return () => void (slots.get()[app] === slot && setFor(slots, app, undefined));
    },
    [app],
  );
  return <div ref={offer} className="my-2" style={{ height }} />;
}

/** An app is in the row of its newest turn. Its other rows, and that one while it is elsewhere, lead to it. */
export default function AppItem({ task, turn, item, state, text }: ItemProps): ReactNode {
  const shown = useStore(stage);
  const name = String(item.title ?? item.server);
  if (text) return <Caution>{t("The app of {name} cannot be shown. {reason}", { name, reason: text })}</Caution>;
  const placed = shown?.task === task.id ? shown.apps.find(({ app }) => app.id === item.id) : undefined;
  const isNewest = placed?.app.turn === turn;
  if (isNewest && placed.place === "inline") return <Slot app={item.id} />;
  return (
    <div className="flex items-center gap-2">
      <Step icon={AppWindow} state={state} title={t("App: {name}", { name })} />
      {shown && placed && (
        <Button look="quiet" onClick={() => (isNewest ? shown.move(placed.app, "inline") : reveal(shown, placed.app))}>
          {isNewest ? t("Show it here") : t("Show the app")}
        </Button>
      )}
    </div>
  );
}
