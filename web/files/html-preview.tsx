import { FileCode, Play } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { t } from "../language/text.ts";
import { savedStores } from "../sync/saved.ts";
import { Button } from "../ui/button.tsx";
import { Empty } from "../ui/placeholder.tsx";
import { nameOf } from "./paths.ts";
import { Caption } from "./previews.tsx";

const runs = savedStores("html-preview", { isRunning: false });

/** public/frame.html isolates the page. Its origin is opaque, so a message cannot be addressed to it by name. */
function IsolatedPage({ path, text }: { path: string; text: string }): ReactNode {
  const frame = useRef<HTMLIFrameElement>(null);
  const [loaded, setLoaded] = useState(false);
  const title = t("Preview of {name}", { name: nameOf(path) });
  useEffect(() => {
    if (loaded) frame.current?.contentWindow?.postMessage({ title, html: text }, "*");
  }, [loaded, title, text]);
  return (
    <>
      <iframe
        ref={frame}
        src="/frame.html"
        sandbox="allow-scripts"
        title={title}
        className="min-h-0 w-full flex-1"
        onLoad={() => setLoaded(true)}
      />
      <Caption>{t("Runs in isolation, without the network or other files.")}</Caption>
    </>
  );
}

/** A page can hang or crash the browser's tab. Its own tab is remembered, so it must not then start again by itself. */
export function HtmlPreview({ task, path, text }: { task: string; path: string; text: string }): ReactNode {
  const run = runs(`${task}:${path}`);
  const [isHeld, setHeld] = useState(run.get().isRunning);
  useEffect(() => {
    if (isHeld) return undefined;
    const end = (): void => run.set({ isRunning: false });
    run.set({ isRunning: true });
    addEventListener("pagehide", end);
    return () => {
      removeEventListener("pagehide", end);
      end();
    };
  }, [run, isHeld]);

  if (!isHeld) return <IsolatedPage path={path} text={text} />;
  const action = (
    <Button icon={Play} onClick={() => setHeld(false)}>
      {t("Run the page")}
    </Button>
  );
  return (
    <Empty icon={FileCode} title={t("This page is not running")} action={action}>
      {t("It is open in another window, or the browser stopped while it ran.")}
    </Empty>
  );
}
