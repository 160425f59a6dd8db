import type { ReactNode } from "react";
import { Page, Section } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { ModelSetup } from "../model/model-setup.tsx";
import { NotificationRows } from "../phone/notification-rows.tsx";
import { RunnersLink } from "../runners/runners-link.tsx";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { Pending } from "../ui/placeholder.tsx";
import { StatusText } from "../ui/status.tsx";
import { DeviceLinkRow, SignOutRow } from "./account-rows.tsx";
import { LanguagePicker } from "./language-picker.tsx";
import { SettingRow } from "./setting-row.tsx";
import { ThemePicker } from "./theme-picker.tsx";

function Runners(): ReactNode {
  const query = useRead("GET /teams/:team/runners", { team: useTeam() });
  if (!query.data) return <Pending query={query} />;
  const { runners } = query.data;
  const connected = runners.filter((runner) => runner.connected);
  const idle = connected.filter(({ status }) => status !== "ready").length;
  const label =
    runners.length === 0
      ? t("None is enrolled, so tasks and builds wait.")
      : t("Connected runners: {connected} of {count}", { connected: connected.length, count: runners.length });
  return (
    <div className="flex flex-wrap items-center gap-3 p-4">
      <div className="min-w-0 flex-1 basis-44">
        <p className="flex font-medium">
          <StatusText tone={connected.length > idle ? "good" : "bad"} label={label} />
        </p>
        {idle > 0 && (
          <p className="ml-5.5 text-soft">
            {t("{count} takes no new work.|{count} take no new work.", { count: idle })}
          </p>
        )}
      </div>
      <RunnersLink />
    </div>
  );
}

export default function SettingsPage(): ReactNode {
  const model = useRead("GET /teams/:team/model", { team: useTeam() });
  return (
    <Page title={t("Settings")}>
      <Section title={t("Model connection")} description={t("The provider that this team's tasks talk to.")}>
        <div className="card p-4">
          {model.data ? <ModelSetup connection={model.data.connection} /> : <Pending query={model} />}
        </div>
      </Section>
      <Section title={t("Runners")} description={t("The machines that build environments and host sandboxes.")}>
        <div className="card">
          <Runners />
        </div>
      </Section>
      <Section title={t("You")}>
        <div className="card divide-y">
          <SettingRow title={t("Theme")} description={t("For this device.")} control={<ThemePicker />} />
          <SettingRow
            title={t("Language")}
            description={t("For this device. The page reloads.")}
            control={<LanguagePicker />}
          />
          <NotificationRows />
          <DeviceLinkRow />
          <SignOutRow />
        </div>
      </Section>
    </Page>
  );
}
