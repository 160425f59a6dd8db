import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentUnit, LanguageDescription } from "@codemirror/language";
import { languages } from "@codemirror/language-data";
import { search } from "@codemirror/search";
import { type ChangeSpec, Compartment, EditorState, type Extension, Transaction } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { t } from "../../language/text.ts";
import type { Store } from "../../sync/store.ts";
import { withStyleSheets } from "../../ui/library-styles.ts";
import { editsBetween, linesOf } from "../line-diff.ts";
import { amend, type Place } from "../remembered.ts";
import { theme } from "./theme.ts";

const KEPT_HISTORIES = 20;

const language = new Compartment();
const options = new Compartment();

/** The states of files that were open lately, by their place, so that Undo outlasts a change of tab. */
const recentStates = new Map<Store<Place>, EditorState>();

/** Somebody who tabs through the page passes on, without indenting. Any other key, or a click, gives Tab to the editor. */
const passingThrough = EditorView.domEventObservers({
  focus({ relatedTarget }, view) {
    if (relatedTarget) view.setTabFocusMode(Number.POSITIVE_INFINITY);
  },
  click: (_, view) => view.setTabFocusMode(false),
});

function extensionsFor(name: string, text: string): Extension {
  return [
    lineNumbers(),
    highlightActiveLine(),
    highlightActiveLineGutter(),
    highlightSpecialChars(),
    bracketMatching(),
    history(),
    // Matches are marked only while a panel is open. The visible one is `FindBar`.
    search({ createPanel: () => ({ dom: document.createElement("div") }) }),
    indentUnit.of(text.match(/^(\t| {2}(?: {2})?)(?=[^\s*])/m)?.[1] ?? "  "),
    keymap.of([...defaultKeymap, ...historyKeymap, indentWithTab]),
    passingThrough,
    EditorView.contentAttributes.of({
      "aria-label": t("Text of {name}", { name }),
      "aria-description": t("Tab indents. Press Esc and then Tab to leave."),
      tabindex: "0",
    }),
    theme,
    language.of([]),
    options.of([]),
  ];
}

/** Only the lines that differ change, so the selection and the view stay where they are. */
function changesBetween(shown: string, next: string): ChangeSpec {
  const before = linesOf(shown);
  const starts = [0];
  for (const line of before) starts.push((starts.at(-1) ?? 0) + line.length);
  return editsBetween(before, linesOf(next)).map(({ from, to, lines }) => ({
    from: starts[from] ?? 0,
    to: starts[to],
    insert: lines.join(""),
  }));
}

export type EditorEvents = {
  /** The person has changed the text. */
  onText(text: string): void;
  /** The person has moved the caret or the view. */
  onMoved(): void;
};

/** CodeMirror on one file, beginning where the reader last was. */
export class TextEditor {
  readonly view: EditorView;
  readonly #place: Store<Place>;
  #text: string;
  #isOpen = true;

  constructor(parent: HTMLElement, name: string, text: string, place: Store<Place>, events: EditorEvents) {
    const kept = recentStates.get(place);
    const begun = kept ?? EditorState.create({ doc: text, extensions: extensionsFor(name, text) });
    this.#place = place;
    this.#text = begun.doc.toString();
    const { anchor, head, top, offset, left } = place.get();
    const inside = (position: number): number => Math.min(position, begun.doc.length);
    this.view = withStyleSheets(
      () =>
        new EditorView({
          parent,
          state: begun.update({ selection: { anchor: inside(anchor), head: inside(head) } }).state,
          scrollTo:
            top + offset === 0 ? undefined : EditorView.scrollIntoView(inside(top), { y: "start", yMargin: offset }),
          dispatchTransactions: (transactions) => this.#apply(transactions, events),
        }),
    );
    const { scrollDOM } = this.view;
    requestAnimationFrame(() => scrollDOM.scrollTo({ left }));
    scrollDOM.addEventListener("scroll", () => this.#noteScroll());
    for (const name of ["wheel", "touchmove"]) scrollDOM.addEventListener(name, events.onMoved, { passive: true });
    void this.#highlight(name);
  }

  #apply(transactions: readonly Transaction[], events: EditorEvents): void {
    this.view.update(transactions);
    const moving = transactions.filter(({ docChanged, selection }) => docChanged || selection);
    if (moving.length === 0) return;
    const { anchor, head } = this.view.state.selection.main;
    amend(this.#place, { anchor, head });
    const byPerson = moving.filter((transaction) => !transaction.annotation(Transaction.remote));
    if (byPerson.some(({ docChanged }) => docChanged)) {
      this.#text = this.view.state.doc.toString();
      events.onText(this.#text);
    }
    if (byPerson.length > 0) events.onMoved();
  }

  #noteScroll(): void {
    const { view } = this;
    const edge = view.scrollDOM.getBoundingClientRect().top;
    const top = view.lineBlockAtHeight(edge - view.documentTop).from;
    const character = view.coordsAtPos(top);
    if (character) amend(this.#place, { top, offset: character.top - edge, left: view.scrollDOM.scrollLeft });
  }

  async #highlight(name: string): Promise<void> {
    // Without its language, which may fail to load while offline, a file is still plain text.
    const support = await LanguageDescription.matchFilename(languages, name)?.load().catch(console.warn);
    if (support && this.#isOpen) this.view.dispatch({ effects: language.reconfigure(support) });
  }

  /** Follows a change that did not come from this editor. */
  setText(text: string): void {
    if (text === this.#text) return;
    const changes = changesBetween(this.#text, text);
    this.#text = text;
    this.view.dispatch({ changes, annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)] });
  }

  configure(wraps: boolean, readOnly: boolean): void {
    const chosen = [wraps ? EditorView.lineWrapping : [], EditorState.readOnly.of(readOnly)];
    this.view.dispatch({ effects: options.reconfigure(chosen) });
  }

  goToLine(number: number): void {
    const { doc } = this.view.state;
    const anchor = doc.line(Math.min(number, doc.lines)).from;
    const effects = EditorView.scrollIntoView(anchor, { y: "center" });
    this.view.dispatch({ selection: { anchor }, effects, annotations: Transaction.remote.of(true) });
  }

  close(): void {
    this.#isOpen = false;
    recentStates.delete(this.#place);
    recentStates.set(this.#place, this.view.state);
    for (const place of [...recentStates.keys()].slice(0, -KEPT_HISTORIES)) recentStates.delete(place);
    this.view.destroy();
  }
}
