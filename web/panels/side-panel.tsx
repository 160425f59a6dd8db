import { X } from "lucide-react";
import { type ReactNode, useEffect, useId } from "react";
import type { Task } from "../../protocol/tasks.ts";
import { CrashBoundary } from "../frame/crash-boundary.tsx";
import { Pane } from "../frame/pane.tsx";
import { t } from "../language/text.ts";
import type { Journal } from "../sync/journal.ts";
import { PANELS, type PanelName } from "../tasks/addresses.ts";
import { Button } from "../ui/button.tsx";
import { useRoomForPanel, useRoomForSidebar } from "../ui/media.ts";
import { Loading } from "../ui/placeholder.tsx";
import { Sheet } from "../ui/sheet.tsx";
import { Count } from "../ui/status.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { PANEL_KINDS } from "./panel-kinds.ts";

/** Where seven names do not fit in a row, only the current tab has its name; on a phone it is below its icon. */
const TABS_ABOVE =
  "flex-1 @max-xl:*:not-aria-selected:*:data-name:sr-only @xl:@max-4xl:*:gap-1 @xl:@max-4xl:*:*:[svg]:hidden @xl:@max-2xl:*:px-1.5";
const TABS_CROWDED = "flex-1 *:not-aria-selected:*:data-name:sr-only";
const TABS_BELOW =
  "flex-1 gap-0! @max-md:*:not-aria-selected:*:data-name:sr-only *:h-12 *:flex-auto *:flex-col *:gap-0.5 *:px-0.5 *:text-2xs *:aria-selected:bg-transparent *:aria-selected:text-accent *:*:[svg]:size-5";

type SidePanelProps = {
  name: PanelName;
  task: Task | undefined;
  journal: Journal<Task>;
  onShow(name: PanelName | undefined): void;
};

export function SidePanel({ name, task, journal, onShow }: SidePanelProps): ReactNode {
  const id = useId();
  const docks = useRoomForPanel();
  const wide = useRoomForSidebar();
  const { name: title, View, isOccasional } = PANEL_KINDS[name];
  useEffect(() => View.preload(), [View]);
  const close = (): void => onShow(undefined);

  // On a phone the occasional tabs take the place of the others, and the summary leads back.
  const isShown = (tab: PanelName): boolean =>
    PANEL_KINDS[tab].isOccasional === isOccasional || tab === "summary" || (wide && isOccasional === true);
  const tabs = PANELS.filter(isShown).map((tab) => {
    const { name: label, icon, badge } = PANEL_KINDS[tab];
    const count = task && badge && (
      <Count {...badge(task)} className={wide ? "" : "absolute top-0.5 left-1/2 ml-0.5"} />
    );
    return { id: tab, name: label, title: label, icon, badge: count };
  });
  const content = (
    <>
      <div
        className={`@container flex shrink-0 items-center ${wide ? "h-bar gap-1 border-b px-2" : "order-last border-t px-1 pt-0.5"}`}
      >
        <Tabs<PanelName>
          label={t("Side panel")}
          tabs={tabs}
          current={name}
          controls={id}
          onSelect={onShow}
          className={wide ? (isOccasional ? TABS_CROWDED : TABS_ABOVE) : TABS_BELOW}
        />
        <Button look="quiet" icon={X} label={t("Close the panel")} onClick={close} />
      </div>
      <div id={id} role="tabpanel" aria-label={title} className="flex min-h-0 flex-1 flex-col overflow-hidden">
        <CrashBoundary key={name}>{task ? <View task={task} journal={journal} /> : <Loading />}</CrashBoundary>
      </div>
    </>
  );

  if (!docks) {
    return (
      <Sheet label={title} side={wide ? "right" : "bottom"} onClose={close}>
        {content}
      </Sheet>
    );
  }
  return (
    <Pane
      name="panel"
      as="aside"
      label={title}
      splitterLabel={t("Resize the panel")}
      landing={`[aria-controls="${id}"]`}
      className="min-w-0 border-l"
    >
      {content}
    </Pane>
  );
}
