import { Fragment, type ReactNode } from "react";
import { type Blanks, type Text, wording } from "./text.ts";

/** Like `t`, for a sentence whose blanks are elements, such as a link or a piece of code. */
export function rich<Of extends Text>(text: Of, values: Record<Blanks<Of>, ReactNode>): ReactNode {
  const filling: Record<string, ReactNode> = values;
  return wording(text, filling.count)
    .split(/\{(\w+)\}/)
    .map((piece, index) => (index % 2 === 0 ? piece : <Fragment key={piece}>{filling[piece]}</Fragment>));
}
