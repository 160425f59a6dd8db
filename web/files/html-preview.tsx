import { FileCode, Play } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { t } from "../language/text.ts";
import { useHold } from "../mcp-apps/hold.ts";
import { Button } from "../ui/button.tsx";
import { Empty } from "../ui/placeholder.tsx";
import { nameOf } from "./paths.ts";
import { Caption } from "./previews.tsx";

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

export function HtmlPreview({ task, path, text }: { task: string; path: string; text: string }): ReactNode {
  const [isHeld, release] = useHold(`${task}:${path}`);
  if (!isHeld) return <IsolatedPage path={path} text={text} />;
  const action = (
    <Button icon={Play} onClick={release}>
      {t("Run the page")}
    </Button>
  );
  return (
    <Empty icon={FileCode} title={t("This page is not running")} action={action}>
      {t("It is open in another window, or the browser stopped while it ran.")}
    </Empty>
  );
}
