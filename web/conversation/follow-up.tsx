import { useMutation } from "@tanstack/react-query";
import { Square } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { Task } from "../../protocol/tasks.ts";
import { Composer } from "../composer/composer.tsx";
import { drafts, useDraft } from "../composer/draft.ts";
import { client } from "../sync/client.ts";
import { useTeam } from "../sync/session.ts";
import { Button } from "../ui/button.tsx";
import { ScriptedBadge } from "../ui/status.tsx";

export const FollowUp = memo(function FollowUp({ task }: { task: Task }): ReactNode {
  const team = useTeam();
  const address = { team, task: task.id };
  const { draft, edit, send, sending, error } = useDraft(drafts(`${team}:${task.id}`), (call) =>
    client.call("POST /teams/:team/tasks/:task/messages", { ...address, ...call }),
  );
  const stop = useMutation({
    mutationFn() {
      const idempotencyKey = `stop-${task.id}-${task.turn.number}`;
      return client.call("POST /teams/:team/tasks/:task/stop", { ...address, idempotencyKey });
    },
  });
  const busy = task.status !== "idle";
  const stopping = stop.isPending || task.status === "stopping";

  const stopButton = busy && (
    <Button busy={stopping} onClick={() => stop.mutate()}>
      {!stopping && <Square className="size-3 fill-current" />}
      {stopping ? "Stopping" : "Stop"}
    </Button>
  );

  return (
    <Composer
      label="Follow-up"
      placeholder="Send a follow-up"
      text={draft.prompt}
      onText={(prompt) => edit({ prompt })}
      onSend={() => send({ prompt: draft.prompt })}
      sending={sending}
      error={error ?? (busy ? stop.error : null)}
      refusal={busy && !sending ? "You can send this when the turn ends. Your draft is kept." : undefined}
      options={
        task.scriptedModel && (
          <span className="flex pl-1.5">
            <ScriptedBadge />
          </span>
        )
      }
      actions={stopButton}
    />
  );
});
