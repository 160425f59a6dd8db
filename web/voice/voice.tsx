import { type ReactNode, useEffect, useState, useSyncExternalStore } from "react";
import type { Task } from "../../protocol/tasks.ts";
import type { Draft } from "../composer/draft.ts";
import type { SettingsControl } from "../composer/settings.ts";
import type { Subject } from "../composer/suggestions/suggestion.ts";
import { t } from "../language/text.ts";
import { useTeam } from "../sync/session.ts";
import type { Store } from "../sync/store.ts";
import { Call } from "./call.ts";
import { CallBar } from "./call-bar.tsx";
import { type Purpose, Recording, type Target } from "./recording.ts";
import { RecordingBar } from "./recording-bar.tsx";
import { VoiceDialog } from "./voice-dialog.tsx";

/** Outside any component, so that a dictation that failed is still there after a visit to another task. */
const lastRecordings = new Map<Store<Draft>, Recording>();

const never = () => () => {};

function whyOccupied(use: Call | Recording | undefined): string | undefined {
  if (use instanceof Call) return use.state.get().phase === "ended" ? undefined : t("End the call first.");
  return use?.isPending ? t("Finish or discard the recording first.") : undefined;
}

type VoiceProps = {
  draft: Store<Draft>;
  control: SettingsControl;
  audience: Subject["audience"];
  /** Undefined for a new one. */
  task: Task | undefined;
  isChoosing: boolean;
  onClose(): void;
};

/** What a composer's microphone button opens: the choice of a use, and then that use's bar. */
export default function Voice({ draft, control, audience, task, isChoosing, onClose }: VoiceProps): ReactNode {
  const team = useTeam();
  const [use, setUse] = useState<Call | Recording | undefined>(lastRecordings.get(draft));
  const occupied = useSyncExternalStore(use?.state.subscribe ?? never, () => whyOccupied(use));
  const about = task ? { task: task.id } : { environment: audience?.environment || undefined };
  const target: Target = { team, draft, subject: { ...about, shared: audience?.shared ? "true" : "false" } };

  // The microphone is never open without its bar.
  useEffect(() => {
    const leave = (): void => use?.leave();
    addEventListener("pagehide", leave);
    return () => {
      removeEventListener("pagehide", leave);
      leave();
    };
  }, [use]);

  function begin(next: Call | Recording): void {
    setUse(next);
    onClose();
  }

  function record(purpose: Purpose): void {
    const recording = new Recording(purpose, target);
    lastRecordings.set(draft, recording);
    begin(recording);
  }

  return (
    <>
      {use instanceof Recording && <RecordingBar recording={use} onRestart={() => record(use.purpose)} />}
      {use instanceof Call && task && <CallBar call={use} task={task} onDismiss={() => setUse(undefined)} />}
      {isChoosing && (
        <VoiceDialog
          target={target}
          control={control}
          task={task}
          occupied={occupied}
          onRecord={record}
          onCall={({ id }) => begin(new Call(team, id))}
          onClose={onClose}
        />
      )}
    </>
  );
}
