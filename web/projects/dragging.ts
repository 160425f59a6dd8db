import type { Errands } from "../tasks/errands.tsx";
import { rowAt } from "../tasks/windowed-list.tsx";
import type { Row } from "./rows.ts";

/** The browser takes its picture of an element in the document. The clear edge keeps the label off the pointer. */
const PREVIEW = "pointer-events-none fixed top-0 left-0 -z-10 pt-2 pl-3";
const LABEL = "max-w-56 truncate rounded-md border border-edge bg-raised px-2.5 py-1.5 text-sm font-medium text-ink";
/** Safari starts no drag without data, and a text field would take plain text. */
const ROW_TYPE = "application/x-slipway-row";

type Targets = typeof import("./drop-targets.ts");

function nameOf(row: Row | undefined): string | undefined {
  if (row?.kind === "task") return row.task.title;
  if (row?.kind === "project") return row.project.name;
  return row?.kind === "group" ? row.group.name : undefined;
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
  /** Most presses are clicks, so this code loads only once a drag has begun. */
  let targets: Promise<Targets> | undefined;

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
    targets ??= import("./drop-targets.ts");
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

  function hover(event: DragEvent): void {
    if (dragged === undefined) return;
    const isOver = event.composedPath().includes(area);
    if (isOver) event.preventDefault();
    const show = ({ draw, dropAt }: Targets): unknown =>
      dragged && draw(indicator, list, isOver ? dropAt(list, currentRows(), dragged, event.clientY) : undefined);
    // If the code does not come, the drop says so.
    targets?.then(show, () => undefined);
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
    const row = dragged;
    end();
    const move = ({ carryOut, dropAt }: Targets): Promise<void> =>
      carryOut(dropAt(list, currentRows(), row, event.clientY), errands);
    if (targets) errands.run(targets.then(move));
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
