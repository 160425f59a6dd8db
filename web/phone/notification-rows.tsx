import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useSyncExternalStore } from "react";
import { t } from "../language/text.ts";
import { SettingRow } from "../settings/setting-row.tsx";
import { client } from "../sync/client.ts";
import { useSession } from "../sync/session.ts";
import { useStore } from "../sync/store.ts";
import { Button } from "../ui/button.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { StatusText } from "../ui/status.tsx";
import { installOffer } from "./install-offer.ts";
import { installingByHand, notificationObstacle } from "./obstacles.ts";
import { subscriber } from "./subscriber.ts";
import { turnOff, turnOn } from "./subscription.ts";

/** The permission is changed in the browser's settings, from which a person comes back to the page. */
function onFocus(listener: () => void): () => void {
  addEventListener("focus", listener);
  return () => removeEventListener("focus", listener);
}

function AlertsRow(): ReactNode {
  const person = useSession().account.id;
  const permission = useSyncExternalStore(onFocus, () => globalThis.Notification?.permission);
  const obstacle = notificationObstacle(permission);
  const isOn = useStore(subscriber).person === person && permission === "granted";
  const test = useMutation({ mutationFn: () => client.call("POST /push/test", {}) });
  const change = useMutation({
    async mutationFn(asked: Promise<NotificationPermission> | undefined) {
      test.reset();
      if (!asked) await turnOff();
      else if ((await asked) === "granted") await turnOn(person);
    },
  });

  const control = (
    <div className="flex gap-2">
      {isOn && (
        <Button busy={test.isPending} onClick={() => test.mutate()}>
          {t("Send a test")}
        </Button>
      )}
      <Button
        busy={change.isPending}
        refusal={obstacle}
        // Safari asks only while it is handling the tap.
        onClick={() => change.mutate(isOn ? undefined : Notification.requestPermission())}
      >
        {isOn ? t("Turn off") : t("Turn on")}
      </Button>
    </div>
  );
  const purpose = isOn
    ? t("On. This device tells you when a task needs you or ends, unless you are looking at it.")
    : t("Hear on this device when a task needs you or ends, unless you are looking at it.");
  return (
    <SettingRow title={t("Notifications")} description={obstacle ?? purpose} control={control}>
      <ErrorNote error={change.error ?? test.error} />
      {test.isSuccess && (
        <p role="status" className="text-xs text-soft">
          {t("Sent. If nothing appears, check Do Not Disturb and the system's settings for this browser.")}
        </p>
      )}
    </SettingRow>
  );
}

function InstallRow(): ReactNode {
  const offer = useStore(installOffer);
  const title = t("Install Slipway");
  const purpose = t("An app of its own on this device, which opens offline too.");
  if (offer === "installed") {
    return (
      <SettingRow title={title} description={purpose} control={<StatusText tone="good" label={t("Installed")} />} />
    );
  }
  if (!offer) return <SettingRow title={title} description={installingByHand()} control={null} />;

  const install = (): void => {
    // An offer works once. The browser makes another if this one is declined.
    installOffer.set(undefined);
    void offer.prompt();
  };
  return <SettingRow title={title} description={purpose} control={<Button onClick={install}>{t("Install")}</Button>} />;
}

export function NotificationRows(): ReactNode {
  return (
    <>
      <AlertsRow />
      <InstallRow />
    </>
  );
}
