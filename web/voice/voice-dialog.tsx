import { AudioLines, type LucideIcon, Mic, Phone } from "lucide-react";
import type { ReactNode } from "react";
import type { Task } from "../../protocol/tasks.ts";
import type { SettingsControl } from "../composer/settings.ts";
import { t } from "../language/text.ts";
import { useRead } from "../sync/queries.ts";
import { useStore } from "../sync/store.ts";
import { Button } from "../ui/button.tsx";
import { Caution } from "../ui/caution.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { DeviceFields } from "./device-fields.tsx";
import type { Purpose, Target } from "./recording.ts";
import { callRefusal, dictationRefusal, recordingRefusal } from "./refusals.ts";

type UseProps = { icon: LucideIcon; name: string; hint: string; refusal: string | undefined; onChoose(): void };

function Use({ icon: Icon, name, hint, refusal, onChoose }: UseProps): ReactNode {
  return (
    <button
      type="button"
      aria-disabled={refusal !== undefined}
      onClick={() => refusal ?? onChoose()}
      className="flex min-h-control gap-2.5 rounded-md px-2 py-1.5 text-left not-aria-disabled:hover:bg-hover aria-disabled:cursor-default aria-disabled:text-soft"
    >
      <Icon className={`mt-0.5 ${refusal ? "" : "text-accent"}`} />
      <span className="min-w-0">
        <span className="block font-medium">{name}</span>{" "}
        <span className="block text-xs text-soft">{refusal ?? hint}</span>
      </span>
    </button>
  );
}

type VoiceDialogProps = {
  target: Target;
  control: SettingsControl;
  task: Task | undefined;
  /** Why the microphone is not free. */
  occupied: string | undefined;
  onRecord(purpose: Purpose): void;
  onCall(task: Task): void;
  onClose(): void;
};

export function VoiceDialog(props: VoiceDialogProps): ReactNode {
  const { target, control, task, occupied, onRecord, onCall, onClose } = props;
  const { team, subject } = target;
  const draft = useStore(target.draft);
  const abilities = useRead("GET /teams/:team/voice", { team, query: subject });
  const connections = useRead("GET /teams/:team/connections", { team });
  const failed = [abilities, connections].find(({ error }) => error);
  const unknown = failed ? t("The model connection could not be checked.") : t("Checking the model connection.");
  const obstacle = isSecureContext ? occupied : t("It needs HTTPS.");
  const lacks = abilities.data;
  const listed = connections.data?.connections;

  return (
    <Dialog title={t("Voice")} onClose={onClose}>
      {!isSecureContext && (
        <Caution>
          {t(
            "Browsers keep the microphone from a page without HTTPS. Open Slipway at an https address, or at localhost on the machine that runs it.",
          )}
        </Caution>
      )}
      <div className="-mx-2 flex flex-col">
        <Use
          icon={Mic}
          name={t("Dictate")}
          hint={t("Your words become text in the composer.")}
          refusal={obstacle ?? (lacks ? dictationRefusal(lacks.dictation) : unknown)}
          onChoose={() => onRecord("dictation")}
        />
        <Use
          icon={AudioLines}
          name={t("Record audio")}
          hint={t("The model hears it, as an attachment of your message.")}
          refusal={obstacle ?? (listed ? recordingRefusal(control, listed, subject.shared === "true") : unknown)}
          onChoose={() => onRecord("attachment")}
        />
        {task && (
          <Use
            icon={Phone}
            name={t("Start a call")}
            hint={t("Talk with Codex. The transcript stays in the task.")}
            refusal={obstacle ?? (lacks ? callRefusal(lacks.call, task, draft) : unknown)}
            onChoose={() => onCall(task)}
          />
        )}
      </div>
      <ErrorNote error={failed?.error ?? null} retry={() => [abilities.refetch(), connections.refetch()]} />
      {isSecureContext && <DeviceFields />}
      <Button onClick={onClose}>{t("Close")}</Button>
    </Dialog>
  );
}
