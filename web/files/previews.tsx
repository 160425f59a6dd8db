import { type ReactNode, useEffect, useRef, useState } from "react";
import type { Task } from "../../protocol/tasks.ts";
import { t } from "../language/text.ts";
import { Markdown } from "../markdown/markdown.tsx";
import { byteSize } from "../ui/quantities.ts";
import { nameOf, parentOf } from "./paths.ts";
import { amend, placeOf } from "./remembered.ts";

export function MarkdownPreview({ task, path, text }: { task: Task; path: string; text: string }): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const place = placeOf(task.id, path);
  /** Where the reader was, until the page, whose images and code arrive late, is long enough to go there. */
  const goal = useRef<number | undefined>(place.get().previewTop);
  useEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return undefined;
    const observer = new ResizeObserver(() => element.scrollTo({ top: goal.current }));
    observer.observe(element.firstElementChild);
    return () => observer.disconnect();
  }, []);

  function onScroll(top: number): void {
    if (goal.current !== undefined && top < goal.current - 1) return;
    takeOver();
    amend(place, { previewTop: top });
  }

  function takeOver(): void {
    goal.current = undefined;
  }

  return (
    <section
      ref={scroller}
      aria-label={t("Preview of {name}", { name: nameOf(path) })}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      className="min-h-0 flex-1 overflow-y-auto"
      onScroll={(event) => onScroll(event.currentTarget.scrollTop)}
      onWheel={takeOver}
      onPointerDown={takeOver}
      onKeyDown={takeOver}
    >
      <div className="mx-auto max-w-3xl p-4 md:px-6">
        <Markdown text={text} task={task} directory={parentOf(path)} />
      </div>
    </section>
  );
}

export function Caption({ children }: { children: ReactNode }): ReactNode {
  return <p className="shrink-0 border-t px-3 py-1.5 text-xs text-soft tabular-nums">{children}</p>;
}

type ImagePreviewProps = { path: string; url: string; bytes: number; fallback: ReactNode };

export function ImagePreview({ path, url, bytes, fallback }: ImagePreviewProps): ReactNode {
  const [size, setSize] = useState<string>();
  const [brokenUrl, setBrokenUrl] = useState<string>();
  if (brokenUrl === url) return fallback;
  return (
    <>
      <div className="flex min-h-0 flex-1 items-center justify-center bg-sunken p-4">
        <img
          src={url}
          alt={t("Preview of {name}", { name: nameOf(path) })}
          className="max-h-full max-w-full bg-[repeating-conic-gradient(var(--color-line)_0_25%,var(--color-surface)_0_50%)] bg-size-[1rem_1rem] object-contain"
          onLoad={({ currentTarget: image }) => setSize(`${image.naturalWidth} × ${image.naturalHeight}`)}
          onError={() => setBrokenUrl(url)}
        />
      </div>
      <Caption>{[size, byteSize(bytes)].filter(Boolean).join(" · ")}</Caption>
    </>
  );
}
