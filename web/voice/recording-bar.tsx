import { RotateCw, X } from "lucide-react";
import type { ReactNode } from "react";
import { problemOf } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import { t } from "../language/text.ts";
import { useStore } from "../sync/store.ts";
import { Button } from "../ui/button.tsx";
import { ProblemNote } from "../ui/problem.tsx";
import type { Status } from "../ui/status.tsx";
import { Bar } from "./bar.tsx";
import type { Recording } from "./recording.ts";

/** How long before its end a recording shows the limit. */
const WARNING_MS = 60_000;

const STATUSES = {
  opening: { tone: "active", label: t("Waiting for the microphone") },
  recording: { tone: "current", label: t("Recording") },
  transcribing: { tone: "active", label: t("Transcribing") },
} satisfies Record<string, Status>;

function clock(milliseconds: number): string {
  const seconds = Math.floor(milliseconds / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

function Time({ recording }: { recording: Recording }): ReactNode {
  const passed = useStore(recording.milliseconds);
  const isNearEnd = limits.recordingMs - passed <= WARNING_MS;
  return (
    <span role="timer" className={isNearEnd ? "text-warn" : undefined}>
      {clock(passed)}
      {isNearEnd && ` / ${clock(limits.recordingMs)}`}
    </span>
  );
}

export function RecordingBar({ recording, onRestart }: { recording: Recording; onRestart(): void }): ReactNode {
  const state = useStore(recording.state);
  if (state.phase === "done") return null;
  if (state.phase === "failed") {
    return (
      <ProblemNote problem={problemOf(state.error)}>
        {state.isKept && <p className="flex-1 basis-40 self-center">{t("Your recording is kept.")}</p>}
        <Button icon={RotateCw} onClick={state.isKept ? () => recording.finish() : onRestart}>
          {t("Try again")}
        </Button>
        <Button onClick={() => recording.discard()}>{state.isKept ? t("Discard") : t("Dismiss")}</Button>
      </ProblemNote>
    );
  }
  const isRecording = state.phase === "recording";
  return (
    <Bar
      label={t("Recording")}
      status={STATUSES[state.phase]}
      detail={state.phase !== "opening" && <Time recording={recording} />}
      microphone={isRecording ? recording.microphone : undefined}
    >
      <Button look="quiet" icon={X} label={t("Cancel")} onClick={() => recording.discard()} />
      {isRecording && (
        <Button look="primary" onClick={() => recording.finish()}>
          {recording.purpose === "dictation" ? t("Insert") : t("Attach")}
        </Button>
      )}
    </Bar>
  );
}
