import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { nameOf } from "../paths.ts";
import { placeOf } from "../remembered.ts";
import { TextEditor } from "./text-editor.ts";
import { FindBar, LineBar } from "./tool-bars.tsx";

export type Tool = { kind: "find" | "line" };

type EditorProps = {
  task: string;
  path: string;
  text: string;
  /** The line in the address. It is taken out of there once the reader moves on. */
  line: number | undefined;
  wraps: boolean;
  readOnly: boolean;
  tool: Tool | undefined;
  onText(text: string): void;
  onLine(line: number | undefined): void;
  onToolClosed(): void;
};

export default function Editor(props: EditorProps): ReactNode {
  const { task, path, text, line, wraps, readOnly, tool, onLine, onToolClosed } = props;
  const host = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<TextEditor>();
  const onText = useEffectEvent(props.onText);
  const onMoved = useEffectEvent(() => line !== undefined && onLine(undefined));
  const open = useEffectEvent(
    (parent: HTMLElement, place: ReturnType<typeof placeOf>) =>
      new TextEditor(parent, nameOf(path), text, place, { onText, onMoved }),
  );

  useLayoutEffect(() => {
    if (!host.current) return undefined;
    const opened = open(host.current, placeOf(task, path));
    setEditor(opened);
    return () => opened.close();
  }, [task, path]);
  useLayoutEffect(() => editor?.configure(wraps, readOnly), [editor, wraps, readOnly]);
  useLayoutEffect(() => editor?.setText(text), [editor, text]);
  useEffect(() => {
    if (line !== undefined) editor?.goToLine(line);
  }, [editor, line]);

  const bar = editor && tool && { view: editor.view, request: tool, onClose: onToolClosed };
  return (
    <>
      {bar && (tool.kind === "find" ? <FindBar {...bar} /> : <LineBar {...bar} onLine={onLine} />)}
      <div ref={host} className="isolate min-h-0 flex-1 contain-strict" />
    </>
  );
}
