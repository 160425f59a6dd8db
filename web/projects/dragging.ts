import {
  draggable,
  dropTargetForElements,
  monitorForElements,
} from "@atlaskit/pragmatic-drag-and-drop/element/adapter";
import { pointerOutsideOfPreview } from "@atlaskit/pragmatic-drag-and-drop/element/pointer-outside-of-preview";
import { setCustomNativeDragPreview } from "@atlaskit/pragmatic-drag-and-drop/element/set-custom-native-drag-preview";
import type { DragLocation } from "@atlaskit/pragmatic-drag-and-drop/types";
import type { Errands } from "../tasks/errands.tsx";
import { rowAt } from "../tasks/windowed-list.tsx";
import { setOpen } from "./collapsed.ts";
import { type Drop, dropOf } from "./drops.ts";
import { refusalOf, sendMove } from "./moves.ts";
import type { Row } from "./rows.ts";

const LINE =
  "h-0.5 -translate-y-1/2 rounded-full bg-current before:absolute before:-top-0.5 before:size-1.5 before:rounded-full before:bg-current";
const BOX = "rounded-md border-2 border-current bg-current/10";
const REASON =
  "after:absolute after:top-full after:left-0 after:mt-1 after:rounded-md after:border after:border-edge after:bg-raised after:px-2 after:py-1 after:text-xs after:text-ink after:shadow-float after:content-[attr(data-refusal)]";
const PREVIEW = "max-w-56 truncate rounded-md border border-edge bg-raised px-2.5 py-1.5 text-sm font-medium text-ink";

function nameOf(row: Row | undefined): string | undefined {
  if (row?.kind === "task") return row.task.title;
  if (row?.kind === "project") return row.project.name;
  return row?.kind === "group" ? row.group.name : undefined;
}

function draw(indicator: HTMLElement, list: HTMLElement, drop: Drop | undefined): void {
  const item = drop && list.querySelector(`[data-row="${drop.at}"]`);
  if (!drop || !item?.firstElementChild) {
    indicator.remove();
    return;
  }
  const refusal = refusalOf(drop.move);
  const isBox = drop.edge === "around";
  const { top, bottom, height } = item.firstElementChild.getBoundingClientRect();
  indicator.dataset.drop = drop.edge;
  indicator.dataset.refusal = refusal ?? "";
  indicator.className = `pointer-events-none absolute right-0 z-10 ${isBox ? BOX : LINE} ${refusal ? `text-soft ${REASON}` : "text-accent"}`;
  indicator.style.top = `${(drop.edge === "bottom" ? bottom : top) - list.getBoundingClientRect().top}px`;
  indicator.style.left = `${drop.depth}rem`;
  indicator.style.height = isBox ? `${height}px` : "";
  if (!indicator.isConnected) list.append(indicator);
}

/** Lets the rows of the sidebar's `list` be dragged with a mouse. The returned function ends that. */
export function allowDragging(list: HTMLElement, currentRows: () => Row[], errands: Errands): () => void {
  const indicator = document.createElement("div");
  let dragged: string | undefined;
  let release: (() => void) | undefined;

  /** Rows come and go with scrolling, so only the one that is pressed is made draggable. */
  function arm(target: unknown): void {
    release?.();
    release = undefined;
    const [row, element] = rowAt(currentRows(), target);
    const name = nameOf(row);
    if (!row || !element || name === undefined) return;
    release = draggable({
      element,
      onGenerateDragPreview({ nativeSetDragImage }) {
        dragged = row.key;
        // The row with the focus stays in the document however far the list scrolls.
        element.querySelector<HTMLElement>("a, button")?.focus({ preventScroll: true });
        setCustomNativeDragPreview({
          nativeSetDragImage,
          getOffset: pointerOutsideOfPreview({ x: "12px", y: "8px" }),
          render: ({ container }) =>
            container.append(Object.assign(document.createElement("div"), { className: PREVIEW, textContent: name })),
        });
      },
      onDragStart() {
        element.style.opacity = "0.4";
        // Otherwise the row where the drag began keeps its hover.
        list.style.pointerEvents = "none";
      },
      onDrop: () => element.style.removeProperty("opacity"),
    });
  }

  function dropAt({ input, dropTargets }: DragLocation): Drop | undefined {
    const rows = currentRows();
    const source = rows.find(({ key }) => key === dragged);
    const item = [...list.querySelectorAll("[data-row]")].find(
      (candidate) => candidate.getBoundingClientRect().bottom > input.clientY,
    );
    const [over = rows.at(-1), element] = rowAt(rows, item);
    if (!source || !over || dropTargets.length === 0) return undefined;
    const { top = 0, height = 0 } = element?.getBoundingClientRect() ?? {};
    return dropOf(rows, source, over, input.clientY < top + height / 2 ? "top" : "bottom");
  }

  function finish(location: DragLocation): void {
    const drop = dropAt(location);
    dragged = undefined;
    list.style.removeProperty("pointer-events");
    indicator.remove();
    if (!drop || refusalOf(drop.move)) return;
    if (drop.edge === "around") setOpen(errands.team, drop.at, true);
    errands.run(sendMove(errands.team, drop.move));
  }

  const listening = new AbortController();
  list.addEventListener("pointerdown", (event) => event.pointerType === "mouse" && arm(event.target), listening);
  // The scroller, so that the space below the last row takes a drop too.
  const stopTarget = dropTargetForElements({
    element: list.parentElement ?? list,
    canDrop: () => dragged !== undefined,
  });
  const stopMonitor = monitorForElements({
    onDrag: ({ location }) => draw(indicator, list, dropAt(location.current)),
    onDropTargetChange: ({ location }) => draw(indicator, list, dropAt(location.current)),
    onDrop: ({ location }) => finish(location.current),
  });
  list.dataset.canDrag = "";
  return () => {
    listening.abort();
    release?.();
    stopTarget();
    stopMonitor();
    indicator.remove();
  };
}
