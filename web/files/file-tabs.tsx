import { type ReactNode, useState } from "react";
import { t } from "../language/text.ts";
import { useStore } from "../sync/store.ts";
import { Tabs } from "../ui/tabs.tsx";
import { DiscardDialog } from "./discard-dialog.tsx";
import { draftOf } from "./drafts.ts";
import { childOf, nameOf, parentOf } from "./paths.ts";

function UnsavedMark({ task, path }: { task: string; path: string }): ReactNode {
  const draft = useStore(draftOf(task, path));
  return draft && <span role="img" aria-label={t("Unsaved")} className="size-1.5 shrink-0 rounded-full bg-accent" />;
}

/** Files of the same name are told apart by their folder. */
function tabName(path: string, paths: string[]): string {
  const name = nameOf(path);
  return paths.some((other) => other !== path && nameOf(other) === name) ? childOf(nameOf(parentOf(path)), name) : name;
}

type FileTabsProps = {
  task: string;
  paths: string[];
  current: string | undefined;
  controls: string;
  onSelect(path: string): void;
  onClose(path: string): void;
};

export function FileTabs({ task, paths, onClose, ...rest }: FileTabsProps): ReactNode {
  const [unsaved, setUnsaved] = useState<string>();
  const tabs = paths.map((path) => ({
    id: path,
    name: tabName(path, paths),
    title: path,
    badge: <UnsavedMark task={task} path={path} />,
  }));
  return (
    <>
      <Tabs
        label={t("Open files")}
        tabs={tabs}
        onClose={(path) => (draftOf(task, path).get() ? setUnsaved(path) : onClose(path))}
        {...rest}
      />
      {unsaved !== undefined && (
        <DiscardDialog path={unsaved} onDiscard={() => onClose(unsaved)} onClose={() => setUnsaved(undefined)} />
      )}
    </>
  );
}
