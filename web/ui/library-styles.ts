// CodeMirror and xterm style themselves through `<style>` elements and attributes, which the Content-Security-Policy
// refuses. The policy does allow the CSS object model, so their rules are led there instead.

/** Takes a style element's place: its text becomes a constructed style sheet. */
function styleStandIn(element: HTMLElement): HTMLElement {
  const sheet = new CSSStyleSheet();
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  function remove(): void {
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter((other) => other !== sheet);
    Element.prototype.remove.call(element);
  }
  return Object.defineProperties(element, {
    textContent: { set: (rules: string) => sheet.replaceSync(rules) },
    remove: { value: remove },
  });
}

/** Runs the step in which a library makes its style elements. */
export function withStyleSheets<Result>(mount: () => Result): Result {
  const create = document.createElement.bind(document);
  const value = (name: string): HTMLElement => (name === "style" ? styleStandIn(create("template")) : create(name));
  Object.defineProperty(document, "createElement", { value, configurable: true });
  try {
    return mount();
  } finally {
    Reflect.deleteProperty(document, "createElement");
  }
}

/** xterm gives a cell its 24-bit colour as a span's `style` attribute, whenever it draws. */
export function allowSpanStyles(): void {
  HTMLSpanElement.prototype.setAttribute = function setAttribute(name: string, value: string): void {
    if (name === "style") this.style.cssText = value;
    else Element.prototype.setAttribute.call(this, name, value);
  };
}
