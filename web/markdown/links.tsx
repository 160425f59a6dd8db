import { type MouseEvent, type ReactNode, use } from "react";
import { Link } from "wouter";
import { taskHref } from "../tasks/addresses.ts";
import { fileNamedBy, slugOf, targetOf } from "./targets.ts";
import { InLink, SurroundingsContext } from "./workspace.ts";

type FileLinkProps = { task: string; file: string; line?: number | undefined; className?: string; children: ReactNode };

export function FileLink({ task, file, line, className, children }: FileLinkProps): ReactNode {
  const href = taskHref(task, { panel: "files", file: file || undefined, line });
  return (
    <Link href={href} title={line ? `${file}:${line}` : file} className={className}>
      {children}
    </Link>
  );
}

function showHeading(event: MouseEvent<HTMLElement>, slug: string): void {
  event.preventDefault();
  const headings = event.currentTarget.closest(".markdown")?.querySelectorAll("h2, h3") ?? [];
  [...headings].find(({ textContent }) => slugOf(textContent) === slug)?.scrollIntoView();
}

export function MarkdownLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  const surroundings = use(SurroundingsContext);
  const target = targetOf(href, surroundings);
  const label = <InLink value={true}>{children}</InLink>;
  if (use(InLink)) return children;
  if (target.kind === "outside") {
    return (
      <a href={target.url} title={target.url} target="_blank" rel="noopener noreferrer">
        {label}
      </a>
    );
  }
  if (target.kind === "heading") {
    return (
      <a href={href} onClick={(event) => showHeading(event, target.slug)}>
        {label}
      </a>
    );
  }
  if (target.kind === "nowhere" || !surroundings) return <span title={href}>{children}</span>;
  return (
    <FileLink task={surroundings.task} file={target.file} line={target.line}>
      {label}
    </FileLink>
  );
}

export function CodeSpan({ text }: { text: string }): ReactNode {
  const surroundings = use(SurroundingsContext);
  const target = fileNamedBy(text, surroundings);
  if (use(InLink) || !surroundings || !target) return <code>{text}</code>;
  return (
    <FileLink task={surroundings.task} file={target.file} line={target.line}>
      <code>{text}</code>
    </FileLink>
  );
}
