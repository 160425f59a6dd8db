import { type RefObject, useEffect, useRef, useState } from "react";
import type { Errands } from "../tasks/errands.tsx";
import type { Row } from "./rows.ts";

type Organiser = typeof import("./organiser.ts");

/** The sidebar's menus and dragging. Gives their code once it is there, what loads it, and a ref for the list. */
export function useOrganiser(
  rows: Row[],
  errands: Errands,
): [Organiser | undefined, () => Promise<void>, RefObject<HTMLUListElement | null>] {
  const [organiser, setOrganiser] = useState<Organiser>();
  const list = useRef<HTMLUListElement>(null);
  const newest = useRef(rows);
  useEffect(() => {
    newest.current = rows;
  });
  useEffect(() => {
    if (!list.current) return undefined;
    return organiser?.allowDragging(list.current, () => newest.current, errands);
  }, [organiser, errands]);
  return [organiser, () => import("./organiser.ts").then(setOrganiser), list];
}
