import { expect, test } from "vitest";
import { completes, isChord, isForText, type Press } from "./keys.ts";

function press(key: string, code: string, held: Partial<Press> = {}): Press {
  return { key, code, ctrlKey: false, metaKey: false, altKey: false, shiftKey: false, ...held };
}

test("Mod is ⌘ on a Mac and Ctrl elsewhere, and no other modifier may be held", () => {
  expect(isChord("Mod+K", press("k", "KeyK", { metaKey: true }), true)).toBe(true);
  expect(isChord("Mod+K", press("k", "KeyK", { ctrlKey: true }), true)).toBe(false);
  expect(isChord("Mod+K", press("k", "KeyK", { ctrlKey: true }), false)).toBe(true);
  expect(isChord("Mod+K", press("K", "KeyK", { ctrlKey: true, shiftKey: true }), false)).toBe(false);
});

test.for([
  ["Dvorak", "Mod+K", press("k", "KeyV", { metaKey: true })],
  ["Russian", "Mod+K", press("л", "KeyK", { metaKey: true })],
  ["German", "Mod+/", press("/", "Digit7", { metaKey: true, shiftKey: true })],
  ["French", "Ctrl+1", press("&", "Digit1", { ctrlKey: true })],
  ["US International", "Ctrl+`", press("Dead", "Backquote", { ctrlKey: true })],
  ["US", "Mod+Alt+B", press("∫", "KeyB", { metaKey: true, altKey: true })],
] as const)("on a %s layout, %s works", ([, chord, pressed]) => {
  expect(isChord(chord, pressed, true)).toBe(true);
});

test("a sequence needs its first key", () => {
  expect(completes("G I", press("g", "KeyG"), press("i", "KeyI"), false)).toBe(true);
  expect(completes("G I", press("x", "KeyX"), press("i", "KeyI"), false)).toBe(false);
  expect(completes("G I", undefined, press("i", "KeyI"), false)).toBe(false);
});

test("a text field keeps plain keys, and on a Mac those with ⌥", () => {
  expect(isForText(press("?", "Slash", { shiftKey: true }), false)).toBe(true);
  expect(isForText(press("F6", "F6"), false)).toBe(false);
  expect(isForText(press("1", "Digit1", { altKey: true }), false)).toBe(false);
  expect(isForText(press("¡", "Digit1", { altKey: true }), true)).toBe(true);
});
