import { Square, SquareCheck } from "lucide-react";
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { Fragment, memo, type ReactNode } from "react";
import type { Task } from "../../protocol/tasks.ts";
import { CopyButton } from "../ui/copy-button.tsx";

// Tokens become React elements and never HTML, so nothing that a model writes can run or load.

const OWN_TYPES =
  /^(blockquote|br|checkbox|code|codespan|def|del|em|escape|heading|hr|html|image|link|list|list_item|paragraph|space|strong|table|text)$/;

/** Marked's `Token` also covers whatever an extension or a later version adds. */
function isOwn(token: Token): token is MarkedToken {
  return OWN_TYPES.test(token.type);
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

function OutsideLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return <span title={href}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

function CodeBlock({ text }: { text: string }): ReactNode {
  return (
    <div className="boxed rounded-lg border bg-sunken">
      <div className="float-right m-1.5 touch:m-0">
        <CopyButton text={text} label="Copy code" />
      </div>
      <pre className="min-h-control p-3 text-xs whitespace-pre-wrap">
        <code>{text}</code>
      </pre>
    </div>
  );
}

function Checkbox({ checked }: { checked: boolean }): ReactNode {
  const Icon = checked ? SquareCheck : Square;
  return <Icon role="img" aria-label={checked ? "Done" : "To do"} className="checkbox" />;
}

function Table({ header, rows }: Tokens.Table): ReactNode {
  const cell = ({ header: isHeader, align, tokens }: Tokens.TableCell): ReactNode => {
    const Cell = isHeader ? "th" : "td";
    return <Cell style={{ textAlign: align ?? "left" }}>{each(tokens, render)}</Cell>;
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
  blockquote: "blockquote",
  list_item: "li",
  strong: "strong",
  em: "em",
  del: "del",
} as const;

function render(token: Token): ReactNode {
  if (!isOwn(token)) return token.raw;
  switch (token.type) {
    case "paragraph":
    case "blockquote":
    case "list_item":
    case "strong":
    case "em":
    case "del": {
      const Wrapper = WRAPPERS[token.type];
      return <Wrapper>{each(token.tokens, render)}</Wrapper>;
    }
    case "heading":
      return token.depth <= 2 ? <h2>{each(token.tokens, render)}</h2> : <h3>{each(token.tokens, render)}</h3>;
    case "list":
      if (!token.ordered) return <ul>{each(token.items, render)}</ul>;
      return <ol start={Number(token.start)}>{each(token.items, render)}</ol>;
    case "checkbox":
      return <Checkbox checked={token.checked} />;
    case "table":
      return <Table {...token} />;
    case "code":
      return <CodeBlock text={token.text} />;
    case "codespan":
      return <code>{token.text}</code>;
    case "link":
      return <OutsideLink href={token.href}>{each(token.tokens, render)}</OutsideLink>;
    case "image":
      return <OutsideLink href={token.href}>Image: {token.text || token.href}</OutsideLink>;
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

function lex(text: string): Token[] | undefined {
  try {
    return Lexer.lex(text, { gfm: true, breaks: true });
  } catch {
    // Thousands of nested quotes overflow the lexer's stack.
    return undefined;
  }
}

type MarkdownProps = {
  text: string;
  className?: string;
  /** The task whose files its links and images name. */
  task?: Task;
  /** Where relative paths start: absolute, or from the repository. The default is the task's working directory. */
  directory?: string;
};

export const Markdown = memo(function Markdown({ text, className = "" }: MarkdownProps): ReactNode {
  const tokens = lex(text);
  return (
    <div className={`markdown ${className}`}>
      {tokens ? each(tokens, render) : <p className="whitespace-pre-wrap">{text}</p>}
    </div>
  );
});
