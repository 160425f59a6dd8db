import type { Token } from "marked";
import { memo, type ReactNode, useMemo, useRef } from "react";
import { resolvePath } from "../../protocol/paths.ts";
import { lexGrowing, NOTHING_SETTLED } from "./growing.ts";
import { lex } from "./syntax.ts";
import { parts } from "./tokens.tsx";
import { type Surroundings, SurroundingsContext, type Workspace } from "./workspace.ts";

function useBlocks(text: string, growing: boolean, breaks: boolean): Token[] {
  const settled = useRef(NOTHING_SETTLED);
  return useMemo(() => {
    if (!growing) return lex(text, breaks);
    const next = lexGrowing(settled.current, text);
    settled.current = next.settled;
    return next.blocks;
  }, [text, growing, breaks]);
}

function useSurroundings(task: Workspace | undefined, from: string | undefined): Surroundings | undefined {
  const { id, repository = "", workingDirectory = "", awake = false } = task ?? {};
  const directory = resolvePath(repository, from ?? workingDirectory);
  return useMemo(
    () => (id === undefined ? undefined : { task: id, repository, directory, awake }),
    [id, repository, directory, awake],
  );
}

type MarkdownProps = {
  text: string;
  className?: string;
  /** The task whose files its links and images name. */
  task?: Workspace;
  /**
   * For a file: its directory, absolute or from the repository. Paths start there instead of in the working directory,
   * and its lines flow together, as they do on a forge.
   */
  directory?: string;
  /** The text is still being written. */
  growing?: boolean;
};

export const Markdown = memo(function Markdown(props: MarkdownProps): ReactNode {
  const { text, className = "", task, directory, growing = false } = props;
  const blocks = useBlocks(text, growing, directory === undefined);
  return (
    <div className={`markdown ${className}`}>
      <SurroundingsContext value={useSurroundings(task, directory)}>{parts(blocks, growing)}</SurroundingsContext>
    </div>
  );
});
