import { useQueries } from "@tanstack/react-query";
import { Files, FolderOpen, FolderTree, Plus } from "lucide-react";
import { type ReactNode, type RefObject, useEffect, useId, useLayoutEffect, useMemo, useRef, useState } from "react";
import { shortPath } from "../../protocol/paths.ts";
import type { Task } from "../../protocol/tasks.ts";
import { t } from "../language/text.ts";
import { useActions } from "../palette/actions.ts";
import { useTeam } from "../sync/session.ts";
import { useStore } from "../sync/store.ts";
import { useTaskView } from "../tasks/addresses.ts";
import { Button } from "../ui/button.tsx";
import { Menu } from "../ui/menu.tsx";
import { Empty } from "../ui/placeholder.tsx";
import { Notice } from "./conflict.tsx";
import { listingQuery } from "./disk.ts";
import { useFileActions } from "./file-actions.tsx";
import { FileSearch } from "./file-search.tsx";
import { FileTabs } from "./file-tabs.tsx";
import { FileTree } from "./file-tree.tsx";
import { FileView } from "./file-view.tsx";
import { isWithin, parentOf } from "./paths.ts";
import { amend, closeTabs, deskOf, openTab, preferences, reveal, setMember } from "./remembered.ts";
import { directoriesToList, type Entry, rowsOf } from "./tree-rows.ts";
import { Waiting } from "./waiting.tsx";
import { useWatch } from "./watch.ts";

const SIDE_BY_SIDE_PX = 520;

function useIsWide(element: RefObject<HTMLElement | null>): boolean {
  const [isWide, setWide] = useState(false);
  useLayoutEffect(() => {
    if (!element.current) return undefined;
    const measure = (): void => setWide((element.current?.offsetWidth ?? 0) >= SIDE_BY_SIDE_PX);
    const observer = new ResizeObserver(measure);
    observer.observe(element.current);
    measure();
    return () => observer.disconnect();
  }, [element]);
  return isWide;
}

function Workspace({ task }: { task: Task }): ReactNode {
  const team = useTeam();
  const disk = useMemo(() => ({ team, task: task.id }), [team, task.id]);
  const viewId = useId();
  const panel = useRef<HTMLDivElement>(null);
  const [view, setView] = useTaskView(task.id);
  const desk = useStore(deskOf(task.id));
  const addressed = (view.file && shortPath(task.repository, view.file)) || undefined;
  const shown = addressed ?? desk.current ?? undefined;
  const [cursor, setCursor] = useState(shown);
  /** Where there is room for only one of the two, the tree stands in front of the file. */
  const [browses, setBrowses] = useState(false);

  const directories = directoriesToList(desk.expanded);
  const [root, ...below] = useQueries({ queries: directories.map((path) => listingQuery(disk, path)) });
  const rows = rowsOf(
    new Map([root, ...below].flatMap((query, at) => (query ? [[directories[at] ?? "", query]] : []))),
  );
  const unfolded = rows.filter((row) => row.listing).map((row) => row.path);
  const unwatched = useWatch(disk, ["", parentOf(shown ?? ""), ...unfolded], !task.archived);

  // The tree's column is too narrow to say why there is no tree.
  const isWide = useIsWide(panel) && !root?.isLoadingError;
  const { hidesTree } = useStore(preferences);
  const showsTree = shown === undefined || (isWide ? !hidesTree : browses);
  const showsFile = isWide || !showsTree;

  const show = (file: string | undefined, line?: number): void =>
    setView({ panel: "files", file, line }, { replace: true });
  const showTree = (is: boolean): void => (isWide ? amend(preferences, { hidesTree: !is }) : setBrowses(is));
  const focusSoon = (selector: string): void =>
    void requestAnimationFrame(() => panel.current?.querySelector<HTMLElement>(selector)?.focus());
  const focusFile = (): void => focusSoon("[role=tabpanel]");

  function openFile(path: string): void {
    show(path);
    setBrowses(false);
  }

  function goTo({ path, kind }: Entry): void {
    if (kind !== "directory") {
      openFile(path);
      focusFile();
      return;
    }
    reveal(task.id, path);
    setMember(task.id, "expanded", path, true);
    setCursor(path);
    showTree(true);
  }

  function close(closes: (tab: string) => boolean): void {
    closeTabs(task.id, closes);
    if (shown === undefined || !closes(shown)) return;
    const { current } = deskOf(task.id).get();
    show(current ?? undefined);
    if (current === null) focusSoon("[role=tree]");
  }

  const actions = useFileActions(task, disk, {
    onMade: goTo,
    onDeleted: (path) => close((tab) => isWithin(tab, path)),
  });
  const creations = actions.creationsIn("");
  useActions(() => creations.map(({ label, act, ...rest }) => ({ ...rest, id: label, title: label, run: act })));

  useEffect(() => {
    if (addressed === undefined) return;
    openTab(task.id, addressed);
    setCursor(addressed);
    setBrowses(false);
  }, [task.id, addressed]);

  // A link does not say whether it leads to a file or to a folder.
  const linkedFolder = rows.find(({ path, kind }) => path === addressed && kind === "directory");
  useEffect(() => {
    if (!linkedFolder) return;
    closeTabs(task.id, (tab) => tab === linkedFolder.path);
    show(undefined);
    goTo(linkedFolder);
  });

  function tree(): ReactNode {
    if (!root?.data) return root && <Waiting awake={task.awake} query={root} />;
    if (rows.length === 0) return <p className="p-4 text-center text-soft">{t("The repository is empty.")}</p>;
    return (
      <>
        <FileTree
          rows={rows}
          cursor={cursor}
          shownFile={shown}
          onCursor={setCursor}
          onFold={(path, isExpanded) => setMember(task.id, "expanded", path, isExpanded)}
          onOpen={(path) => (isWide ? openFile(path) : goTo({ path, kind: "file" }))}
          onDelete={actions.askToDelete}
          menuOf={actions.menuOf}
        />
        {root.data.omitted > 0 && (
          <p className="border-t px-3 py-1.5 text-xs text-soft">
            {t("{count} more not listed", { count: root.data.omitted })}
          </p>
        )}
      </>
    );
  }

  const tabs = shown === undefined || desk.tabs.includes(shown) ? desk.tabs : [...desk.tabs, shown];
  return (
    <div ref={panel} data-files className="flex size-full min-h-0 flex-1 flex-col">
      {shown !== undefined && (
        <div className="flex h-10 shrink-0 items-center gap-1 border-b px-1.5 touch:h-12">
          <Button
            look="quiet"
            icon={FolderTree}
            label={t("File tree")}
            aria-pressed={showsTree}
            className="aria-pressed:text-accent"
            onClick={() => showTree(!showsTree)}
          />
          <FileTabs
            task={task.id}
            paths={tabs}
            current={showsFile ? shown : undefined}
            controls={viewId}
            onSelect={openFile}
            onClose={(path) => close((tab) => tab === path)}
          />
        </div>
      )}
      {unwatched && <Notice>{t("Changes are not being followed. {cause}", { cause: unwatched.message })}</Notice>}
      <div className="flex min-h-0 flex-1">
        {showsTree && (
          <div className={`flex min-w-0 flex-col ${isWide ? "w-[32%] max-w-72 min-w-44 border-r" : "flex-1"}`}>
            <FileSearch
              disk={disk}
              awake={task.awake}
              onChoose={goTo}
              menu={<Menu label={t("New file or folder")} icon={Plus} items={creations} />}
            >
              {tree()}
            </FileSearch>
          </div>
        )}
        {showsFile && shown === undefined && (
          <Empty icon={Files} title={t("No file is open")}>
            {t("Choose one in the tree, or search for it by name.")}
          </Empty>
        )}
        {showsFile && shown !== undefined && (
          <div
            id={viewId}
            role="tabpanel"
            aria-label={shown}
            tabIndex={-1}
            className="flex min-w-0 flex-1 flex-col outline-none"
          >
            <FileView
              key={shown}
              task={task}
              disk={disk}
              path={shown}
              line={addressed && view.line ? view.line : undefined}
              actions={actions}
              onLine={(line) => show(shown, line)}
              onSettled={focusFile}
            />
          </div>
        )}
      </div>
      {actions.overlay}
    </div>
  );
}

export default function FilesPanel({ task }: { task: Task }): ReactNode {
  if (task.base) return <Workspace key={task.id} task={task} />;
  return (
    <Empty icon={FolderOpen} title={t("No files yet")}>
      {t("They appear when the task has its workspace.")}
    </Empty>
  );
}
