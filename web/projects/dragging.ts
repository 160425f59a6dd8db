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
/** The browser takes its picture of an element in the document. The clear edge keeps the label off the pointer. */
const PREVIEW = "pointer-events-none fixed top-0 left-0 -z-10 pt-2 pl-3";
const LABEL = "max-w-56 truncate rounded-md border border-edge bg-raised px-2.5 py-1.5 text-sm font-medium text-ink";
/** Safari starts no drag without data, and a text field would take plain text. */
const ROW_TYPE = "application/x-slipway-row";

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

function showPreview(transfer: DataTransfer, name: string): void {
  const preview = Object.assign(document.createElement("div"), { className: PREVIEW });
  preview.append(Object.assign(document.createElement("div"), { className: LABEL, textContent: name }));
  document.body.append(preview);
  transfer.setDragImage(preview, 0, 0);
  requestAnimationFrame(() => preview.remove());
}

/** Lets the rows of the sidebar's `list` be dragged with a mouse. The returned function ends that. */
export function allowDragging(list: HTMLElement, currentRows: () => Row[], errands: Errands): () => void {
  // The scroller, so that the space below the last row takes a drop too.
  const area = list.parentElement ?? list;
  const indicator = document.createElement("div");
  let armed: HTMLElement | undefined;
  let dragged: string | undefined;

  /** Rows come and go with scrolling, so only the one that is pressed is made draggable. */
  function arm({ pointerType, target }: PointerEvent): void {
    armed?.removeAttribute("draggable");
    const [row, element] = rowAt(currentRows(), target);
    armed = pointerType === "mouse" && nameOf(row) !== undefined ? element : undefined;
    armed?.setAttribute("draggable", "true");
  }

  function start({ target, dataTransfer }: DragEvent): void {
    const [row, element] = rowAt(currentRows(), target);
    if (!row || !element || !dataTransfer || target !== armed) return;
    dragged = row.key;
    dataTransfer.setData(ROW_TYPE, row.key);
    dataTransfer.effectAllowed = "move";
    showPreview(dataTransfer, nameOf(row) ?? "");
    // The row with the focus stays in the document however far the list scrolls.
    element.querySelector<HTMLElement>("a, button")?.focus({ preventScroll: true });
    // Chromium gives up a drag whose row cannot be hit when it starts.
    requestAnimationFrame(() => {
      if (dragged === undefined) return;
      element.style.opacity = "0.4";
      // Otherwise the row where the drag began keeps its hover.
      list.style.pointerEvents = "none";
    });
  }

  function dropAt({ clientY }: DragEvent): Drop | undefined {
    const rows = currentRows();
    const source = rows.find(({ key }) => key === dragged);
    const item = [...list.querySelectorAll("[data-row]")].find(
      (candidate) => candidate.getBoundingClientRect().bottom > clientY,
    );
    const [over = rows.at(-1), element] = rowAt(rows, item);
    if (!source || !over) return undefined;
    const { top = 0, height = 0 } = element?.getBoundingClientRect() ?? {};
    return dropOf(rows, source, over, clientY < top + height / 2 ? "top" : "bottom");
  }

  function hover(event: DragEvent): void {
    if (dragged === undefined) return;
    const isOver = event.composedPath().includes(area);
    if (isOver) event.preventDefault();
    draw(indicator, list, isOver ? dropAt(event) : undefined);
  }

  function end(): void {
    if (dragged === undefined) return;
    dragged = undefined;
    armed?.style.removeProperty("opacity");
    list.style.removeProperty("pointer-events");
    indicator.remove();
  }

  function land(event: DragEvent): void {
    if (dragged === undefined) return;
    event.preventDefault();
    const drop = dropAt(event);
    end();
    if (!drop || refusalOf(drop.move)) return;
    if (drop.edge === "around") setOpen(errands.team, drop.at, true);
    errands.run(sendMove(errands.team, drop.move));
  }

  const listening = new AbortController();
  list.addEventListener("pointerdown", arm, listening);
  list.addEventListener("dragstart", start, listening);
  addEventListener("dragenter", hover, listening);
  addEventListener("dragover", hover, listening);
  area.addEventListener("drop", land, listening);
  addEventListener("dragend", end, listening);
  // A row that was removed on the way tells nobody that its drag has ended.
  addEventListener("pointermove", ({ buttons }) => buttons === 0 && end(), listening);
  list.dataset.canDrag = "";
  return () => {
    listening.abort();
    end();
    armed?.removeAttribute("draggable");
  };
}
