import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { loadCodeFont } from "../../ui/code-font.ts";

const color = (name: string): string => `var(--color-${name})`;
const tint = (name: string, percent: number): string => `color-mix(in srgb, ${color(name)} ${percent}%, transparent)`;

const highlights = HighlightStyle.define([
  { tag: [tags.keyword, tags.tagName, tags.processingInstruction], color: color("code-keyword") },
  { tag: [tags.string, tags.regexp, tags.monospace, tags.inserted], color: color("code-string") },
  { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.escape, tags.attributeName], color: color("code-number") },
  { tag: [tags.comment, tags.meta], color: color("code-comment") },
  {
    tag: [
      tags.function(tags.variableName),
      tags.function(tags.propertyName),
      tags.definition(tags.propertyName),
      tags.link,
    ],
    color: color("code-function"),
  },
  { tag: [tags.typeName, tags.className, tags.namespace], color: color("code-type") },
  { tag: [tags.deleted, tags.invalid], color: color("bad") },
  { tag: [tags.heading, tags.strong], fontWeight: "600" },
  { tag: tags.emphasis, fontStyle: "italic" },
]);

const layout = EditorView.theme({
  "&": { height: "100%", fontSize: "var(--text-xs)", color: color("ink") },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: await loadCodeFont(), fontVariantLigatures: "none", lineHeight: "1.25rem" },
  ".cm-content": { padding: "0.5rem 0", caretColor: color("ink") },
  ".cm-line": { padding: "0 0.75rem 0 0.25rem" },
  ".cm-gutters": { backgroundColor: color("surface"), color: color("soft"), border: "none" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "2.5rem", padding: "0 0.5rem" },
  ".cm-activeLine": { backgroundColor: color("hover") },
  ".cm-activeLineGutter": { backgroundColor: color("hover"), color: color("ink") },
  ".cm-content ::selection": { backgroundColor: tint("accent", 25) },
  ".cm-searchMatch": { backgroundColor: tint("warn", 20), borderRadius: "2px" },
  ".cm-searchMatch, .cm-searchMatch *": { color: color("ink") },
  ".cm-searchMatch-selected": { outline: `1.5px solid ${color("warn")}` },
  "&.cm-focused .cm-matchingBracket": { backgroundColor: color("selected") },
  ".cm-specialChar": { color: color("bad") },
  ".cm-panels": { display: "none" },
  // iOS zooms the page when smaller text takes the focus.
  "@supports (-webkit-touch-callout: none)": { "&.cm-focused": { fontSize: "1rem" } },
});

export const theme: Extension = [layout, syntaxHighlighting(highlights)];
