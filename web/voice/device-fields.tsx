import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { t } from "../language/text.ts";
import { useStore } from "../sync/store.ts";
import { Button } from "../ui/button.tsx";
import { ChoiceField } from "../ui/choice-field.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { canChooseSpeaker, chosenDevices, type DeviceKind, useDevices } from "./devices.ts";
import { openStream, stopStream } from "./microphone.ts";

type FieldProps = { label: string; kind: DeviceKind; devices: MediaDeviceInfo[] };

function DeviceField({ label, kind, devices }: FieldProps): ReactNode {
  const chosen = useStore(chosenDevices);
  // Chromium lists the system's choice as one more device.
  const listed = devices.filter((device) => device.kind === kind && device.deviceId !== "default");
  const options = listed.map((device) => ({ value: device.deviceId, name: device.label }));
  return (
    <ChoiceField
      label={label}
      options={[{ value: "", name: t("System default") }, ...options]}
      value={options.some(({ value }) => value === chosen[kind]) ? chosen[kind] : ""}
      onValue={(id) => chosenDevices.set({ ...chosen, [kind]: id })}
    />
  );
}

export function DeviceFields(): ReactNode {
  const [devices, listAgain] = useDevices();
  const allow = useMutation({
    async mutationFn() {
      const stream = await openStream();
      // Firefox may name them only while one is open.
      await listAgain().finally(() => stopStream(stream));
    },
  });
  return (
    <>
      <div className="grid grid-cols-2 gap-3">
        <DeviceField label={t("Microphone")} kind="audioinput" devices={devices ?? []} />
        {canChooseSpeaker() && <DeviceField label={t("Speaker")} kind="audiooutput" devices={devices ?? []} />}
      </div>
      {!canChooseSpeaker() && (
        <p className="text-xs text-soft">{t("This browser plays through the speaker that the system has chosen.")}</p>
      )}
      {devices?.length === 0 && (
        <div className="flex items-center gap-3">
          <p className="flex-1 text-xs text-soft">{t("Your devices are listed once the microphone is allowed.")}</p>
          <Button busy={allow.isPending} onClick={() => allow.mutate()}>
            {t("Allow the microphone")}
          </Button>
        </div>
      )}
      <ErrorNote error={allow.error} />
    </>
  );
}
