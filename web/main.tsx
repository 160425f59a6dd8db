import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { CrashBoundary } from "./frame/crash-boundary.tsx";
import { Frame } from "./frame/frame.tsx";
import { anticipateTaskPage } from "./frame/task-route.tsx";
import { fitVisibleViewport } from "./frame/viewport.ts";
import { startAsApp } from "./phone/start.ts";
import { SessionGate } from "./session/session-gate.tsx";
import { applyTheme } from "./settings/theme.ts";
import { queryClient } from "./sync/queries.ts";
import { probeOnReturn } from "./sync/sockets.ts";

const root = document.getElementById("root");
if (!root) throw new Error("index.html has no #root.");

anticipateTaskPage();
applyTheme();
fitVisibleViewport();
probeOnReturn();
startAsApp();

createRoot(root).render(
  <StrictMode>
    <CrashBoundary>
      <QueryClientProvider client={queryClient}>
        <SessionGate>
          <Frame />
        </SessionGate>
      </QueryClientProvider>
    </CrashBoundary>
  </StrictMode>,
);
