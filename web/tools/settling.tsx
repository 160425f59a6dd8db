import { type ReactNode, useState } from "react";
import { limits } from "../../protocol/limits.ts";
import type { ToolCall } from "../../protocol/tool-calls.ts";
import { t } from "../language/text.ts";
import { ChangeDialog } from "../settings/change-dialog.tsx";
import { useChange } from "../sync/change.ts";
import { client } from "../sync/client.ts";
import { useTeam } from "../sync/session.ts";
import { useWorkRefusal } from "../together/rights.ts";
import { Button } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { Actions } from "../ui/form.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { CALLS } from "./calls.ts";

/** An endpoint has as long for an enquiry as for a call, which is beyond the usual deadline. */
const ENQUIRY_MS = (limits.toolSeconds + 10) * 1000;

type Verdict = "succeeded" | "failed";

function SettleDialog({ call, status, onClose }: { call: ToolCall; status: Verdict; onClose(): void }): ReactNode {
  const [output, setOutput] = useState("");
  const input = { team: useTeam(), task: call.task, call: call.key, body: { status, output } };
  return (
    <ChangeDialog
      title={status === "succeeded" ? t("Settle the call as succeeded?") : t("Settle the call as failed?")}
      action={t("Settle")}
      send={(signal) => client.call("PUT /teams/:team/tasks/:task/tool-calls/:call/outcome", { ...input, signal })}
      stale={[CALLS]}
      onClose={onClose}
    >
      <p>
        {status === "succeeded"
          ? t("If Codex asks for the same call again, it is told so, with your note, and the call is not made.")
          : t("If Codex asks for the same call again, it is made.")}
      </p>
      <Field multiline="prose" label={t("Note (optional)")} value={output} onValue={setOutput} />
    </ChangeDialog>
  );
}

/** The ways to settle a call whose outcome is unknown. */
export function Settling({ call }: { call: ToolCall }): ReactNode {
  const at = { team: useTeam(), task: call.task, call: call.key };
  const refusal = useWorkRefusal();
  const [verdict, setVerdict] = useState<Verdict>();
  const enquiry = useChange(
    (signal) => client.call("POST /teams/:team/tasks/:task/tool-calls/:call/enquiries", { ...at, signal }),
    [CALLS],
    undefined,
    ENQUIRY_MS,
  );
  return (
    <div className="flex flex-col gap-2 rounded-lg border border-warn/25 bg-warn/5 p-3">
      <p className="text-ink">{t("This call may or may not have had its effect. Find out which, and settle it.")}</p>
      <Actions remark={refusal}>
        <Button refusal={refusal} onClick={() => setVerdict("succeeded")}>
          {t("It succeeded")}
        </Button>
        <Button refusal={refusal} onClick={() => setVerdict("failed")}>
          {t("It failed")}
        </Button>
        {call.backend === "endpoint" && (
          <Button refusal={refusal} busy={enquiry.isPending} onClick={() => enquiry.mutate()}>
            {t("Ask the endpoint")}
          </Button>
        )}
      </Actions>
      <ErrorNote error={enquiry.error} />
      {verdict && <SettleDialog call={call} status={verdict} onClose={() => setVerdict(undefined)} />}
    </div>
  );
}
