import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import type { Terminal } from "../../protocol/terminals.ts";
import { t } from "../language/text.ts";
import { useStore } from "../sync/store.ts";
import { useTouch } from "../ui/media.ts";
import { ProblemNote } from "../ui/problem.tsx";
import { type Status, StatusText } from "../ui/status.tsx";
import { statusOfExit } from "./describe.ts";
import { KeyRow } from "./key-row.tsx";
import { Screen } from "./screen.ts";

function Footer({ screen, terminal: { exit } }: { screen: Screen; terminal: Pick<Terminal, "exit"> }): ReactNode {
  const connection = useStore(screen.connection);
  const isTouch = useTouch();
  const lost: Status = { tone: "active", label: t("Reconnecting. What you type now is not sent.") };
  const status = exit ? statusOfExit(exit) : connection.state === "lost" && lost;
  if (status) {
    return (
      <p role="status" className="flex shrink-0 border-t bg-sunken px-3 py-1.5 text-xs">
        <StatusText {...status} />
      </p>
    );
  }
  if (connection.state === "ended" && connection.problem) {
    return (
      <div className="shrink-0 border-t p-2">
        <ProblemNote problem={connection.problem} />
      </div>
    );
  }
  return isTouch && <KeyRow screen={screen} />;
}

type TerminalViewProps = {
  url: string;
  terminal: Pick<Terminal, "exit">;
  readsAloud: boolean;
  /** Gets the screen while there is one. */
  onScreen(screen: Screen | undefined): void;
  /** The keyboard wants out. */
  onLeave(): void;
};

export default function TerminalView({ url, terminal, readsAloud, ...events }: TerminalViewProps): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const [screen, setScreen] = useState<Screen>();
  const onLeave = useEffectEvent(events.onLeave);
  const onScreen = useEffectEvent(events.onScreen);
  useEffect(() => {
    if (!host.current) return undefined;
    const opened = new Screen(host.current, url, onLeave);
    setScreen(opened);
    onScreen(opened);
    return () => {
      onScreen(undefined);
      opened.close();
    };
  }, [url]);
  useEffect(() => screen?.setScreenReaderMode(readsAloud), [screen, readsAloud]);

  return (
    <>
      <div
        ref={host}
        data-own-keys
        className="isolate mt-1.5 ml-3 min-h-0 flex-1 touch-pinch-zoom contain-strict [&_.xterm-viewport]:bg-transparent! [&_.slider]:left-1.5! [&_.slider]:w-1.5! [&_.slider]:rounded-full [&_textarea]:text-[1rem]"
      />
      {screen && <Footer screen={screen} terminal={terminal} />}
    </>
  );
}
