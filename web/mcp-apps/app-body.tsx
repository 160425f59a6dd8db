import { useQuery } from "@tanstack/react-query";
import { AppWindow, Play } from "lucide-react";
import { type ReactNode, type RefObject, useEffect, useEffectEvent, useImperativeHandle, useState } from "react";
import type { AppCall } from "../../protocol/mcp-apps.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { useStore } from "../sync/store.ts";
import { useWorkRefusal } from "../together/rights.ts";
import { Button } from "../ui/button.tsx";
import { Empty, Pending } from "../ui/placeholder.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import type { WindowProps } from "./app-window.tsx";
import { Confirmations } from "./confirmation.tsx";
import { useHold } from "./hold.ts";
import { AppSession } from "./session.ts";

/** While a splitter or the app's bar is held. A frame of another process would take the drag's events for itself. */
const UNDER_DRAGS = "[:active~&]:pointer-events-none [body:has(hr:active)_&]:pointer-events-none";

type BodyProps = WindowProps & {
  /** Gets the way to tell the app that it is about to end. */
  takeLeave: RefObject<(() => Promise<void>) | null>;
  onRestart(): void;
  onEscape(): void;
};

function Stopped({ reason, onStart }: { reason: string; onStart(): void }): ReactNode {
  const action = (
    <Button icon={Play} onClick={onStart}>
      {t("Restart the app")}
    </Button>
  );
  return (
    <div role="status" className="flex min-h-0 flex-1 overflow-y-auto *:py-6">
      <Empty icon={AppWindow} title={t("This app is not running")} action={action}>
        {reason}
      </Empty>
    </div>
  );
}

function Running({ html, call, ...props }: BodyProps & { html: string; call: AppCall }): ReactNode {
  const { task, app, mode, takeLeave, onMove, onRestart } = props;
  const [team, refusal] = [useTeam(), useWorkRefusal()];
  const [session] = useState(() => new AppSession({ team, task, app }));
  const { height, stopped } = useStore(session.state);
  const [frame, setFrame] = useState<HTMLIFrameElement>();
  const move = useEffectEvent(onMove);
  const hearEscape = useEffectEvent(props.onEscape);

  useEffect(() => session.setRefusal(refusal), [session, refusal]);
  useEffect(() => session.setMode(mode), [session, mode]);
  useEffect(() => session.setCall(call), [session, call]);
  useEffect(() => frame && session.start(frame, html, move, hearEscape), [session, frame, html]);
  useImperativeHandle(takeLeave, () => () => session.takeLeave(), [session]);

  if (stopped) return <Stopped reason={stopped} onStart={onRestart} />;
  const domains = app.domains.join(", ");
  const notes = [refusal, domains && t("It gets no network, though it asks for {domains}.", { domains })];
  return (
    <>
      <Confirmations asking={session.asking} />
      <iframe
        src="/frame.html"
        sandbox="allow-scripts allow-forms"
        title={app.title}
        className={`w-full ${UNDER_DRAGS} ${mode === "inline" ? "max-h-[70dvh]" : "min-h-0 flex-1"}`}
        style={{ height: mode === "inline" ? height : undefined }}
        onLoad={({ currentTarget }) => setFrame(currentTarget)}
      />
      <p className="max-h-16 shrink-0 overflow-hidden border-t px-3 py-1.5 text-xs text-soft wrap-anywhere empty:hidden">
        {notes.filter(Boolean).join(" ") || null}
      </p>
    </>
  );
}

export default function AppBody(props: BodyProps): ReactNode {
  const { task, app } = props;
  const address = { team: useTeam(), task, app: app.id };
  const page = useQuery({
    queryKey: ["app page", address, app.blob],
    queryFn: async ({ signal }) =>
      (await client.call("GET /teams/:team/tasks/:task/apps/:app/page", { ...address, signal })).text(),
    staleTime: Number.POSITIVE_INFINITY,
  });
  const reading = useRead("GET /teams/:team/tasks/:task/apps/:app/call", address, { version: app.call });
  // An update that is on its way, or lost, must not end the app.
  const [call, setCall] = useState(reading.data);
  if (reading.data && reading.data !== call) setCall(reading.data);
  const [isHeld, release] = useHold(`${task} ${app.id}`);

  if (isHeld)
    return (
      <Stopped reason={t("It is open in another window, or the browser stopped while it ran.")} onStart={release} />
    );
  if (page.data === undefined || !call) return <Pending query={page.error ? page : reading} />;
  return (
    <>
      <div className="shrink-0 p-2 empty:hidden">
        <ErrorNote error={reading.error} retry={reading.refetch} />
      </div>
      <Running {...props} html={page.data} call={call} />
    </>
  );
}
