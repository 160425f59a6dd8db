import { defaultRangeExtractor, useVirtualizer } from "@tanstack/react-virtual";
import { ChevronRight, CircleAlert } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from "react";
import { t } from "../language/text.ts";
import { useRoomForSidebar, useTouch } from "../ui/media.ts";
import { Menu, type MenuItem } from "../ui/menu.tsx";
import { Spinner } from "../ui/status.tsx";
import { iconOf } from "./file-icon.ts";
import { type Entry, type Row, rowAfterKey, rowStartingWith } from "./tree-rows.ts";

const INDENT_PX = 14;
const TYPING_PAUSE_MS = 700;

function RowIcon({ row }: { row: Row }): ReactNode {
  const { listing } = row;
  if (listing?.error) return <CircleAlert className="text-bad" />;
  if (listing && !listing.data) return <Spinner className="text-soft" />;
  const Icon = row.kind === "directory" ? ChevronRight : iconOf(row);
  return <Icon className={`text-soft ${listing ? "rotate-90" : ""}`} />;
}

function remarkOn({ listing }: Row): string | undefined {
  if (listing?.error) return listing.error.message;
  if (listing?.data?.omitted) return t("{count} more not listed", { count: listing.data.omitted });
  return listing?.data?.entries.length === 0 ? t("Empty") : undefined;
}

type FileTreeProps = {
  rows: Row[];
  /** The row that the keys and "New file" act on. */
  cursor: string | undefined;
  shownFile: string | undefined;
  onCursor(path: string): void;
  onFold(path: string, isExpanded: boolean): void;
  onOpen(path: string): void;
  onDelete(entry: Entry): void;
  menuOf(entry: Entry): MenuItem[];
};

/** Only the rows in view exist, so the focus stays on the tree and names the row at the cursor. */
export function FileTree(props: FileTreeProps): ReactNode {
  const { rows, cursor, shownFile, onCursor, onFold, onOpen, onDelete, menuOf } = props;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const typed = useRef({ text: "", at: 0 });
  const [hovered, setHovered] = useState<string>();
  const hasRoom = useRoomForSidebar();
  const height = useTouch() || !hasRoom ? 44 : 28;
  const found = rows.findIndex(({ path }) => path === cursor);
  const index = Math.max(found, 0);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => height,
    rangeExtractor: (range) => [...new Set([...defaultRangeExtractor(range), index])].sort((a, b) => a - b),
    overscan: 8,
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: the sizes are cached, and this one has changed
  useEffect(() => list.measure(), [list, height]);
  const items = list.getVirtualItems();
  // No row is drawn until the tree has been measured.
  const reached = found < 0 || items.length === 0 ? undefined : cursor;
  const listed = rows.filter(({ listing }) => listing?.data).length;
  // biome-ignore lint/correctness/useExhaustiveDependencies: a folder whose entries arrive pushes the cursor down
  useEffect(() => {
    if (reached !== undefined) scroller.current?.querySelector("[data-cursor]")?.scrollIntoView({ block: "nearest" });
  }, [reached, listed]);

  function activate(row: Row): void {
    if (row.kind === "directory") onFold(row.path, !row.listing);
    else onOpen(row.path);
  }

  function rowByTyping({ key, timeStamp }: KeyboardEvent): Row | undefined {
    if (!/^[\p{L}\p{N}._-]$/u.test(key)) return undefined;
    const text = (timeStamp - typed.current.at < TYPING_PAUSE_MS ? typed.current.text : "") + key;
    typed.current = { text, at: timeStamp };
    return rowStartingWith(rows, index, text) ?? rows[index];
  }

  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    const row = rows[index];
    const { key, currentTarget: tree } = event;
    if (!row || event.target !== tree || event.ctrlKey || event.metaKey || event.altKey) return;
    const folds = row.kind === "directory" && key === (row.listing ? "ArrowLeft" : "ArrowRight");
    if (key === "Enter" || key === " " || folds) activate(row);
    else if (key === "Delete") onDelete(row);
    else {
      const next = rowAfterKey(rows, index, key, Math.floor(tree.clientHeight / height)) ?? rowByTyping(event);
      if (!next) return;
      onCursor(next.path);
    }
    event.preventDefault();
  }

  return (
    <div
      ref={scroller}
      role="tree"
      tabIndex={0}
      aria-label={t("Files")}
      aria-activedescendant={`${id}-${index}`}
      className="group/tree min-h-0 flex-1 overflow-x-hidden overflow-y-auto px-1.5 pb-1.5 outline-none"
      onKeyDown={onKeyDown}
      onPointerLeave={() => setHovered(undefined)}
    >
      <div className="relative" style={{ height: list.getTotalSize() }}>
        {items.map((item) => {
          const row = rows[item.index];
          if (!row) return null;
          const remark = remarkOn(row);
          return (
            // biome-ignore lint/a11y/useFocusableInteractive: the tree holds the focus
            <div
              key={row.path}
              id={`${id}-${item.index}`}
              role="treeitem"
              aria-label={remark ? `${row.name} ${remark}` : row.name}
              aria-level={row.level}
              aria-posinset={row.position}
              aria-setsize={row.siblings}
              aria-expanded={row.kind === "directory" ? row.listing !== undefined : undefined}
              aria-selected={row.path === shownFile}
              data-cursor={item.index === index || undefined}
              className="absolute inset-x-0 flex items-center rounded-md -outline-offset-2 outline-accent select-none hover:bg-hover aria-selected:bg-selected group-focus-visible/tree:data-cursor:outline-2"
              style={{ top: item.start, height }}
              onPointerDown={() => onCursor(row.path)}
              onPointerEnter={({ pointerType }) => pointerType === "mouse" && setHovered(row.path)}
            >
              {/* biome-ignore lint/a11y: the tree takes the keys */}
              <span
                title={remark ?? row.name}
                className="flex h-full min-w-0 flex-1 cursor-pointer items-center gap-1.5 pr-1.5"
                style={{ paddingLeft: 6 + (row.level - 1) * INDENT_PX }}
                onClick={() => activate(row)}
              >
                <RowIcon row={row} />
                <bdi className="truncate">{row.name}</bdi>
                {remark && <span className="flex-1 truncate text-xs text-soft">{remark}</span>}
              </span>
              {(item.index === index || row.path === hovered) && (
                <Menu label={t("Actions for {name}", { name: row.name })} items={menuOf(row)} />
              )}
            </div>
          );
        })}
      </div>
    </div>
  );
}
