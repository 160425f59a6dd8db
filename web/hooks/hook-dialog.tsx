import { type ReactNode, useState } from "react";
import type { ExtensionOf } from "../../protocol/extensions.ts";
import { HOOK_EVENTS } from "../../protocol/hook-events.ts";
import { SavingDialog, type Unnamed } from "../extensions/saving-dialog.tsx";
import { t } from "../language/text.ts";
import { wholeNumber } from "../settings/whole-number.ts";
import { ChoiceField } from "../ui/choice-field.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Field } from "../ui/field.tsx";

const MOST_SECONDS = 3600;

export function HookDialog({ hook, onClose }: { hook?: ExtensionOf<"hook">; onClose(): void }): ReactNode {
  const [event, setEvent] = useState(hook?.event ?? "Stop");
  const [command, setCommand] = useState(hook?.command ?? "");
  const [matcher, setMatcher] = useState(hook?.matcher ?? "");
  const [seconds, setSeconds] = useState(String(hook?.timeoutSeconds ?? 600));
  const read = (): Unnamed<"hook"> => ({
    kind: "hook",
    event,
    command,
    matcher: matcher || undefined,
    timeoutSeconds: wholeNumber(seconds, t("Time limit in seconds"), 1, MOST_SECONDS),
  });
  return (
    <SavingDialog
      title={hook ? t("Change {name}", { name: hook.name }) : t("Add a hook")}
      former={hook}
      read={read}
      onSaved={onClose}
      onClose={onClose}
    >
      <ChoiceField<typeof event>
        label={t("Event @hook")}
        options={HOOK_EVENTS.map((value) => ({ value, name: value }))}
        value={event}
        onValue={setEvent}
      />
      <Field
        required
        multiline="code"
        label={t("Command")}
        hint={t("It gets the event as JSON on standard input. Status 2 blocks, with standard error as the reason.")}
        value={command}
        onValue={setCommand}
      />
      <Disclosure summary={t("Advanced: matcher and time limit")} initiallyOpen={matcher !== ""}>
        <div className="flex flex-col gap-4 pt-2">
          <Field
            label={t("Matcher")}
            hint={t("A regular expression, such as for a tool's name. Empty matches everything.")}
            value={matcher}
            onValue={setMatcher}
          />
          <Field label={t("Time limit in seconds")} inputMode="numeric" value={seconds} onValue={setSeconds} />
        </div>
      </Disclosure>
    </SavingDialog>
  );
}
