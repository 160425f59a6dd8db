import temml from "temml";
import "temml/dist/Temml-Local.css";

type Tree = { attributes?: Record<string, string>; style?: object; children?: Tree[]; toNode(): Node };

/** The Content-Security-Policy allows a style that a script sets, but not the attribute that a few commands write. */
function moveStyles(tree: Tree): void {
  if (tree.attributes?.style) {
    tree.style = { cssText: tree.attributes.style, ...tree.style };
    delete tree.attributes.style;
  }
  for (const child of tree.children ?? []) moveStyles(child);
}

/** A formula as MathML, or nothing if it is not valid. Commands that link, load or set attributes are refused. */
export function typeset(tex: string, displayMode: boolean): Node | undefined {
  try {
    const options = { displayMode, throwOnError: true, trust: false };
    const tree: Tree = temml.__renderToMathMLTree(tex, { ...options, wrap: "tex", maxSize: [20, 200] });
    moveStyles(tree);
    return tree.toNode();
  } catch {
    return undefined;
  }
}
