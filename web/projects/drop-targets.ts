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

export function draw(indicator: HTMLElement, list: HTMLElement, drop: Drop | undefined): void {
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

/** What letting go of the row `dragged` would do at this height of the window. */
export function dropAt(list: HTMLElement, rows: Row[], dragged: string, clientY: number): Drop | undefined {
  const source = rows.find(({ key }) => key === dragged);
  const item = [...list.querySelectorAll("[data-row]")].find(
    (candidate) => candidate.getBoundingClientRect().bottom > clientY,
  );
  const [over = rows.at(-1), element] = rowAt(rows, item);
  if (!source || !over) return undefined;
  const { top = 0, height = 0 } = element?.getBoundingClientRect() ?? {};
  return dropOf(rows, source, over, clientY < top + height / 2 ? "top" : "bottom");
}

export async function carryOut(drop: Drop | undefined, { team }: Errands): Promise<void> {
  if (!drop || refusalOf(drop.move)) return;
  if (drop.edge === "around") setOpen(team, drop.at, true);
  await sendMove(team, drop.move);
}
