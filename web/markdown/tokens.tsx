import { Square, SquareCheck } from "lucide-react";
import type { MarkedToken, Token, Tokens } from "marked";
import { Fragment, memo, type ReactNode } from "react";
import { deferred } from "../frame/deferred.tsx";
import { t } from "../language/text.ts";
import { CodeBlock } from "./code-block.tsx";
import { CodeSpan, MarkdownLink } from "./links.tsx";
import { Maths } from "./maths.tsx";
import type { MathsToken } from "./syntax.ts";

// Tokens become React elements and never HTML, so nothing that a model writes can run or load.

const MarkdownImage = deferred(async () => ({ default: (await import("./image.tsx")).MarkdownImage }), null);

const OWN_TYPES =
  /^(blockquote|br|checkbox|code|codespan|def|del|em|escape|heading|hr|html|image|link|list|list_item|paragraph|space|strong|table|text)$/;

/** Marked's `Token` also covers whatever an extension or a later version adds. */
function isOwn(token: Token): token is MarkedToken {
  return OWN_TYPES.test(token.type);
}

function isMaths(token: Token): token is MathsToken {
  return token.type === "maths" || token.type === "mathsBlock";
}

function decodeEntities(text: string): string {
  return text.replace(/&#?\w+;/g, (entity) => {
    return new DOMParser().parseFromString(`<pre>.${entity}`, "text/html").body.textContent.slice(1);
  });
}

function each<Item>(items: Item[], render: (item: Item) => ReactNode): ReactNode {
  // biome-ignore lint/suspicious/noArrayIndexKey: a token has no identity but its place
  return items.map((item, index) => <Fragment key={index}>{render(item)}</Fragment>);
}

function Checkbox({ checked }: { checked: boolean }): ReactNode {
  const Icon = checked ? SquareCheck : Square;
  return <Icon role="img" aria-label={checked ? t("Done") : t("To do")} className="checkbox" />;
}

function Table({ header, rows, growing }: Tokens.Table & { growing: boolean }): ReactNode {
  const cell = ({ header: isHeader, align, tokens }: Tokens.TableCell): ReactNode => {
    const Cell = isHeader ? "th" : "td";
    return <Cell style={{ textAlign: align ?? "left" }}>{parts(tokens, growing)}</Cell>;
  };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div tabIndex={0} className="boxed overflow-x-auto rounded-lg border">
      <table className="w-full">
        <thead>
          <tr>{each(header, cell)}</tr>
        </thead>
        <tbody>
          {each(rows, (row) => (
            <tr>{each(row, cell)}</tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

const WRAPPERS = {
  paragraph: "p",
  strong: "strong",
  em: "em",
  del: "del",
} as const;

function render(token: Token, growing = false): ReactNode {
  if (isMaths(token)) return <Maths raw={token.raw} text={token.text} display={token.display} />;
  if (!isOwn(token)) return token.raw;
  switch (token.type) {
    case "blockquote":
      return <blockquote>{parts(token.tokens, growing)}</blockquote>;
    case "list_item":
      return <li>{parts(token.tokens, growing)}</li>;
    case "paragraph":
    case "strong":
    case "em":
    case "del": {
      const Wrapper = WRAPPERS[token.type];
      return <Wrapper>{each(token.tokens, render)}</Wrapper>;
    }
    case "heading":
      return token.depth <= 2 ? <h2>{each(token.tokens, render)}</h2> : <h3>{each(token.tokens, render)}</h3>;
    case "list":
      if (!token.ordered) return <ul>{parts(token.items, growing)}</ul>;
      return <ol start={Number(token.start)}>{parts(token.items, growing)}</ol>;
    case "checkbox":
      return <Checkbox checked={token.checked} />;
    case "table":
      return <Table {...token} growing={growing} />;
    case "code":
      return <CodeBlock text={token.text} info={token.lang} growing={growing} />;
    case "codespan":
      return <CodeSpan text={token.text} />;
    case "link":
      return <MarkdownLink href={decodeEntities(token.href)}>{each(token.tokens, render)}</MarkdownLink>;
    case "image":
      return <MarkdownImage href={decodeEntities(token.href)} text={decodeEntities(token.text)} />;
    case "text":
      return token.tokens ? each(token.tokens, render) : decodeEntities(token.text);
    case "html":
      return token.block ? <p className="whitespace-pre-wrap">{token.text.trimEnd()}</p> : token.text;
    case "escape":
      return token.text;
    case "br":
      return <br />;
    case "hr":
      return <hr />;
    case "space":
    case "def":
      return null;
  }
}

type PartProps = { token: Token; growing: boolean };

/** In a growing list or table every token is new each time, but only the last reads differently. */
function isSame({ token: before, growing: grew }: PartProps, { token: after, growing }: PartProps): boolean {
  if (grew !== growing) return false;
  const isLoose = (token: Token): boolean => "loose" in token && token.loose;
  const readsAlike = before.type === after.type && before.raw === after.raw && isLoose(before) === isLoose(after);
  return before === after || (growing && readsAlike);
}

const Part = memo(({ token, growing }: PartProps): ReactNode => render(token, growing), isSame);

export function parts(tokens: Token[], growing: boolean): ReactNode {
  // biome-ignore lint/suspicious/noArrayIndexKey: a token has no identity but its place
  return tokens.map((token, index) => <Part key={index} token={token} growing={growing} />);
}
