import { Server } from "lucide-react";
import type { ReactNode } from "react";
import { Page, Section } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { ModelSetup } from "../model/model-setup.tsx";
import { NotificationRows } from "../phone/notification-rows.tsx";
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
  if (query.data.runners.length === 0)
    return <p className="p-4 text-soft">{t("None is enrolled, so tasks and builds wait.")}</p>;
  return (
    <ul className="divide-y">
      {query.data.runners.map(({ id, name, connected }) => (
        <li key={id} className="flex items-center gap-2.5 px-4 py-3">
          <Server className="text-soft" />
          <span className="flex-1 truncate font-medium">{name}</span>
          <span className="flex text-soft">
            <StatusText tone={connected ? "good" : "bad"} label={connected ? t("Connected") : t("Disconnected")} />
          </span>
        </li>
      ))}
    </ul>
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
