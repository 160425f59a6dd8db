import { Headphones, MicOff, PhoneOff } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { Task } from "../../protocol/tasks.ts";
import { t } from "../language/text.ts";
import { useStore } from "../sync/store.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ProblemNote } from "../ui/problem.tsx";
import type { Status } from "../ui/status.tsx";
import { Bar } from "./bar.tsx";
import type { Call } from "./call.ts";
import { DeviceFields } from "./device-fields.tsx";

const STATUSES = {
  connecting: { tone: "active", label: t("Connecting") },
  live: { tone: "current", label: t("Live @call") },
  reconnecting: { tone: "attention", label: t("Reconnecting") },
  ended: { tone: "stopped", label: t("Call ended") },
} satisfies Record<string, Status>;

export function CallBar({ call, task, onDismiss }: { call: Call; task: Task; onDismiss(): void }): ReactNode {
  const state = useStore(call.state);
  const turn = useStore(call.turn);
  const muted = useStore(call.microphone.muted);
  const [isChoosing, setChoosing] = useState(false);
  useEffect(() => {
    if (turn !== undefined) call.follow(task);
  }, [call, turn, task]);

  if (state.phase === "ended") {
    if (turn !== undefined && task.turn.number > turn) return null;
    const dismiss = <Button onClick={onDismiss}>{t("Dismiss")}</Button>;
    // The conversation gives the whole reason, right above, once it has become the turn's.
    const isTold = task.turn.number === turn && task.turn.problem !== null;
    if (state.problem && !isTold) return <ProblemNote problem={state.problem}>{dismiss}</ProblemNote>;
    return (
      <Bar label={t("Call")} status={STATUSES.ended} detail={state.problem?.message}>
        {dismiss}
      </Bar>
    );
  }
  return (
    <Bar label={t("Call")} status={STATUSES[state.phase]} detail={muted && t("Muted")} microphone={call.microphone}>
      <Button look="quiet" icon={Headphones} label={t("Microphone and speaker")} onClick={() => setChoosing(true)} />
      <Button
        look="quiet"
        icon={MicOff}
        label={t("Mute")}
        aria-pressed={muted}
        className="aria-pressed:bg-accent/10! aria-pressed:text-accent!"
        onClick={() => call.mute(!muted)}
      />
      <Button look="danger" icon={PhoneOff} label={t("End the call")} onClick={() => call.leave()} />
      {isChoosing && (
        <Dialog title={t("Microphone and speaker")} onClose={() => setChoosing(false)}>
          <DeviceFields />
          <Button onClick={() => setChoosing(false)}>{t("Done")}</Button>
        </Dialog>
      )}
    </Bar>
  );
}
