import { createLowlight } from "lowlight";
import type { ReactNode } from "react";
import { loadGrammar } from "./grammars.ts";

type Part = ReturnType<typeof lowlight.highlight>["children"][number];

const lowlight = createLowlight();

function draw(part: Part, index: number): ReactNode {
  if (part.type === "text") return part.value;
  if (part.type !== "element") return null;
  return (
    <span key={index} className={[part.properties.className].flat().join(" ")}>
      {part.children.map(draw)}
    </span>
  );
}

export type Highlight = (code: string) => ReactNode;

export async function highlighterOf(language: string): Promise<Highlight | undefined> {
  const grammar = await loadGrammar(language);
  if (!grammar) return undefined;
  lowlight.register(language, grammar);
  return (code) => lowlight.highlight(language, code).children.map(draw);
}
