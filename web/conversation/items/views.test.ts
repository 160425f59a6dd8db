import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test, vi } from "vitest";
import type { ItemProps } from "./item.tsx";
import RareItem from "./rare.ts";
import { ItemView } from "./views.ts";

// As they load, the API client reads the page's address, and the choice of language listens to other tabs.
vi.hoisted(() => {
  vi.stubGlobal("location", new URL("http://localhost"));
  vi.stubGlobal("addEventListener", () => {});
});

function textOf(type: string, state: ItemProps["state"] = "done", View = ItemView): string {
  const view = createElement(View, {
    task: { id: "t", repository: "/workspace/shop" },
    turn: 1,
    item: { type, id: "1" },
    state,
    text: "",
    cut: null,
  });
  return renderToStaticMarkup(view).replace(/<[^>]+>/g, "");
}

test("an item of an unknown type gets a row named after it", () => {
  expect(textOf("quantumLeap", "done", RareItem)).toBe("Quantum leap");
  expect(textOf("constructor", "done", RareItem)).toBe("Constructor");
});

test("an item that lost its large fields to a cut still has a row", () => {
  expect(textOf("fileChange")).toBe("Edited files");
  expect(textOf("commandExecution", "abandoned")).toBe("Randid not finish");
});
