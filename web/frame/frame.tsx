import { WifiOff } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { useTeam } from "../sync/session.ts";
import { useStore } from "../sync/store.ts";
import { followTeam, offline } from "../sync/team.ts";
import { useRoomForSidebar } from "../ui/media.ts";
import { NavigationSheet, Rail, Sidebar } from "./navigation.tsx";
import { Routes } from "./routes.tsx";

function OfflineBanner(): ReactNode {
  if (!useStore(offline)) return null;
  return (
    <p role="status" className="flex items-center justify-center gap-2 border-b bg-warn/10 px-3 py-1.5 text-xs">
      <WifiOff className="size-3.5 text-warn" />
      Offline, and reconnecting. Your drafts are kept.
    </p>
  );
}

export function Frame(): ReactNode {
  const team = useTeam();
  const wide = useRoomForSidebar();
  useEffect(() => followTeam(team), [team]);

  return (
    <div className="flex h-full pr-[env(safe-area-inset-right)] pl-[env(safe-area-inset-left)]">
      {wide ? (
        <>
          <Rail />
          <Sidebar />
        </>
      ) : (
        <NavigationSheet />
      )}
      <main className="flex min-w-0 flex-1 flex-col overflow-hidden bg-surface md:my-2 md:mr-2 md:rounded-xl md:border md:shadow-card">
        <OfflineBanner />
        <Routes />
      </main>
    </div>
  );
}
