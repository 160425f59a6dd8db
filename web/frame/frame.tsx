import { WifiOff } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { t } from "../language/text.ts";
import { Outbox } from "../outbox/waiting.tsx";
import { useActions } from "../palette/actions.ts";
import { Overlays } from "../palette/overlays.tsx";
import { ReleaseNotice } from "../phone/release-notice.tsx";
import { useTeam } from "../sync/session.ts";
import { useStore } from "../sync/store.ts";
import { followTeam, offline } from "../sync/team.ts";
import { PlacesKeeper } from "../tasks/new-task-places.ts";
import { useRoomForSidebar } from "../ui/media.ts";
import { COMPOSER, focusContent } from "./focus.ts";
import { FRAME_ACTIONS } from "./frame-actions.ts";
import { NavigationSheet, Rail, Sidebar, ThumbBar } from "./navigation.tsx";
import { Routes } from "./routes.tsx";

function OfflineBanner(): ReactNode {
  if (!useStore(offline)) return null;
  return (
    <p role="status" className="flex items-center justify-center gap-2 border-b bg-warn/10 px-3 py-1.5 text-xs">
      <WifiOff className="size-3.5 text-warn" />
      {t("Offline, and reconnecting. Your drafts are kept.")}
    </p>
  );
}

function SkipLink(): ReactNode {
  return (
    // biome-ignore lint/a11y/useValidAnchor: screen readers know this as a link, but a fragment would join the address
    <a
      href="#content"
      onClick={(event) => {
        event.preventDefault();
        focusContent();
      }}
      className="card absolute top-2 left-2 z-50 flex h-control items-center px-3 font-medium not-focus:-translate-y-20"
    >
      {t("Skip to the content")}
    </a>
  );
}

export function Frame(): ReactNode {
  const team = useTeam();
  const wide = useRoomForSidebar();
  useEffect(() => followTeam(team), [team]);
  useActions(() => FRAME_ACTIONS);

  return (
    <div className="flex h-full pt-[env(safe-area-inset-top)] pr-[env(safe-area-inset-right)] pl-[env(safe-area-inset-left)] max-md:flex-col md:pb-[env(safe-area-inset-bottom)]">
      <SkipLink />
      {wide ? (
        <>
          <Rail />
          <Sidebar />
        </>
      ) : (
        <NavigationSheet />
      )}
      <main
        id="content"
        data-pane={COMPOSER}
        tabIndex={-1}
        className="flex min-h-0 min-w-0 flex-1 flex-col overflow-hidden bg-surface outline-none md:my-2 md:mr-2 md:rounded-xl md:border md:shadow-card"
      >
        <OfflineBanner />
        <ReleaseNotice />
        <Outbox />
        <PlacesKeeper />
        <Routes />
      </main>
      <ThumbBar />
      <Overlays />
    </div>
  );
}
