import { type CSSProperties, memo, type ReactNode } from "react";
import { type Paint, parseAnsi } from "./ansi.ts";

const BLOCK_CHARACTERS = 16_000;
const MANY_BLOCKS = 30;

/** Whole lines in blocks, so that growing output repaints only its last block. */
function blocksOf(text: string): { start: number; text: string }[] {
  const blocks = [];
  for (let start = 0; start < text.length; ) {
    const end = text.indexOf("\n", start + BLOCK_CHARACTERS) + 1 || text.length;
    blocks.push({ start, text: text.slice(start, end) });
    start = end;
  }
  return blocks;
}

function styleOf({ color, bold, italic, underline }: Paint): CSSProperties {
  return {
    color,
    fontWeight: bold ? 600 : undefined,
    fontStyle: italic ? "italic" : undefined,
    textDecoration: underline ? "underline" : undefined,
  };
}

const Block = memo(function Block({ text, lazy }: { text: string; lazy: boolean }): ReactNode {
  const laidOutWhenSeen: CSSProperties | undefined = lazy
    ? { contentVisibility: "auto", containIntrinsicHeight: `auto ${text.split("\n").length}lh` }
    : undefined;
  return (
    <span className="block" style={laidOutWhenSeen}>
      {parseAnsi(text).map((span, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a span has no identity but its place
        <span key={index} style={styleOf(span)}>
          {span.text}
        </span>
      ))}
    </span>
  );
});

export function TerminalText({ text }: { text: string }): ReactNode {
  const blocks = blocksOf(text);
  return (
    <pre className="text-xs wrap-anywhere whitespace-pre-wrap">
      {blocks.map((block) => (
        <Block key={block.start} text={block.text} lazy={blocks.length > MANY_BLOCKS} />
      ))}
    </pre>
  );
}
