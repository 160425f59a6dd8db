import { createLowlight } from "lowlight";
import type { ReactNode } from "react";
import { loadGrammar } from "./grammars.ts";

export type Syntax = ReturnType<typeof lowlight.highlight>["children"];

const lowlight = createLowlight();

function draw(part: Syntax[number], index: number): ReactNode {
  if (part.type === "text") return part.value;
  if (part.type !== "element") return null;
  return (
    <span key={index} className={[part.properties.className].flat().join(" ")}>
      {part.children.map(draw)}
    </span>
  );
}

export type Highlight = (code: string) => ReactNode;

export async function parserOf(language: string): Promise<((code: string) => Syntax) | undefined> {
  const grammar = await loadGrammar(language);
  if (!grammar) return undefined;
  lowlight.register(language, grammar);
  return (code) => lowlight.highlight(language, code).children;
}

export async function highlighterOf(language: string): Promise<Highlight | undefined> {
  const parse = await parserOf(language);
  return parse && ((code) => parse(code).map(draw));
}
