/** Something that a person is reading, and how far below the top of its scroller it stood at that width. */
export type Anchor = { element: Element; top: number; width: number };

const BLOCKS = "article, div, ul, ol, li, p, h2, h3, blockquote, table, tbody, tr, pre, button";

export function topWithin(scroller: Element, element: Element): number {
  return element.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
}

/** The first child that reaches below `edge`, and so on inwards for as long as that one begins above it. */
function innermost(parent: Element, edge: number): Element {
  for (const child of parent.children) {
    const { top, bottom } = child.getBoundingClientRect();
    if (bottom > edge && child.matches(BLOCKS)) return top < edge ? innermost(child, edge) : child;
  }
  return parent;
}

/** The paragraph at the top of the view. A row is too coarse: one answer can be many screens long. */
export function anchorOf(scroller: Element, list: Element): Anchor {
  const element = innermost(list, scroller.getBoundingClientRect().top);
  return { element, top: topWithin(scroller, element), width: scroller.clientWidth };
}
