import { type ReactNode, useState } from "react";
import type { SignUp } from "../../protocol/sign-in.ts";
import { Section } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { labelsIn } from "../runners/pools.ts";
import { ChangeDialog } from "../settings/change-dialog.tsx";
import { SettingRow } from "../settings/setting-row.tsx";
import { client } from "../sync/client.ts";
import { Button } from "../ui/button.tsx";
import { Caution } from "../ui/caution.tsx";
import { ChoiceList } from "../ui/choice-list.tsx";
import { Field } from "../ui/field.tsx";

const MODES: Record<SignUp["mode"], { label: string; hint: string }> = {
  invitation: {
    label: t("By invitation"),
    hint: t("Only people with a team's invitation link. Only you create teams."),
  },
  domains: {
    label: t("By email domain"),
    hint: t("Also people whose address a provider has verified. Every account can create teams."),
  },
  open: { label: t("Anybody @signup"), hint: t("Whoever reaches this Slipway can make an account and create teams.") },
};

const OPTIONS = (["invitation", "domains", "open"] as const).map((value) => ({ value, ...MODES[value] }));

type Props = { signUp: SignUp; hasProviders: boolean };

const domainsOf = (signUp: SignUp): string => (signUp.mode === "domains" ? signUp.domains.join(", ") : "");

function SignUpDialog({ signUp, hasProviders, onClose }: Props & { onClose(): void }): ReactNode {
  const [mode, setMode] = useState(signUp.mode);
  const [domains, setDomains] = useState(domainsOf(signUp));
  const body = mode === "domains" ? { mode, domains: labelsIn(domains) } : { mode };
  return (
    <ChangeDialog
      title={t("Sign-up")}
      action={t("Save")}
      send={(signal) => client.call("PUT /operator/sign-up", { body, signal })}
      stale={["GET /operator/sign-in"]}
      onClose={onClose}
    >
      <ChoiceList label={t("Who may sign up")} options={OPTIONS} value={mode} onValue={setMode} />
      {mode === "domains" && (
        <Field
          required
          label={t("Domains")}
          hint={t("Separated by commas. A subdomain has to be listed itself.")}
          placeholder="example.com"
          value={domains}
          onValue={setDomains}
        />
      )}
      {mode === "domains" && !hasProviders && (
        <Caution>{t("Only a provider can verify an address, and there is none yet.")}</Caution>
      )}
      {mode === "open" && <Caution>{t("Strangers will be able to run code on your shared runners.")}</Caution>}
    </ChangeDialog>
  );
}

export function SignUpRule(props: Props): ReactNode {
  const [isChanging, setChanging] = useState(false);
  const { label, hint } = MODES[props.signUp.mode];
  return (
    <Section title={t("Who may sign up")}>
      <div className="card">
        <SettingRow
          title={label}
          description={domainsOf(props.signUp) || hint}
          control={<Button onClick={() => setChanging(true)}>{t("Change")}</Button>}
        />
      </div>
      {isChanging && <SignUpDialog {...props} onClose={() => setChanging(false)} />}
    </Section>
  );
}
