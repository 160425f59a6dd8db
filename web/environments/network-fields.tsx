import type { ReactNode } from "react";
import type { NetworkMode } from "../../protocol/network.ts";
import { REGISTRIES } from "../../protocol/registries.ts";
import { t } from "../language/text.ts";
import { ChoiceField } from "../ui/choice-field.tsx";
import { Field } from "../ui/field.tsx";
import type { FormProps } from "./draft-form.ts";

export const MODES: Record<NetworkMode, { name: string; hint: string }> = {
  off: { name: t("Off"), hint: t("No host at all. The environment's own repositories can still be fetched.") },
  registries: {
    name: t("Package registries"),
    hint: t("The allowed hosts, and downloads for {ecosystems}.", { ecosystems: Object.keys(REGISTRIES).join(", ") }),
  },
  hosts: { name: t("Allowed hosts only"), hint: t("The allowed hosts, and no others.") },
  public: { name: t("All public hosts"), hint: t("Whatever runs here can send the repository anywhere.") },
};

const OPTIONS = (["off", "registries", "hosts", "public"] as const).map((value) => ({
  value,
  name: MODES[value].name,
}));

export function NetworkFields({ form, edit }: FormProps): ReactNode {
  return (
    <>
      <ChoiceField
        label={t("Tasks and checks may reach")}
        hint={MODES[form.taskNetwork].hint}
        options={OPTIONS}
        value={form.taskNetwork}
        onValue={(taskNetwork) => edit({ taskNetwork })}
      />
      <ChoiceField
        label={t("Setup may reach")}
        hint={MODES[form.buildNetwork].hint}
        options={OPTIONS}
        value={form.buildNetwork}
        onValue={(buildNetwork) => edit({ buildNetwork })}
      />
      <Field
        label={t("Allowed hosts")}
        hint={t("One HOST, HOST:PORT or *.DOMAIN a line. A private address needs the operator's consent too.")}
        multiline="code"
        placeholder="packages.example.com"
        className="min-h-14"
        value={form.hosts}
        onValue={(hosts) => edit({ hosts })}
      />
    </>
  );
}
