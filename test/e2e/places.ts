import type { Locator, Page } from "playwright-core";
import { region } from "./app.ts";

export function conversationOf(page: Page): Locator {
  return region(page, "Conversation");
}

export function distanceToEnd(page: Page): Promise<number> {
  return conversationOf(page).evaluate(({ scrollHeight, scrollTop, clientHeight }) => {
    return scrollHeight - scrollTop - clientHeight;
  });
}

/** How far below the conversation's top an element stands, once two frames agree on it. */
export function topOf(element: Locator): Promise<number> {
  return element.evaluate(async (shown) => {
    const top = () => shown.getBoundingClientRect().top - shown.closest("section").getBoundingClientRect().top;
    for (let before = Number.NaN; before !== top(); ) {
      before = top();
      await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    }
    return top();
  });
}

/** Scrolls so that an element stands at the top of the conversation. */
export async function scrollTo(element: Locator): Promise<number> {
  await element.evaluate((shown) => shown.scrollIntoView());
  return topOf(element);
}
