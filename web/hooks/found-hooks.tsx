import { Anchor } from "lucide-react";
import type { ReactNode } from "react";
import type { FoundHook, FoundHooks } from "../../protocol/inspection.ts";
import { t } from "../language/text.ts";
import { Row, Rows } from "../settings/rows.tsx";
import { Caution } from "../ui/caution.tsx";
import { Badge, type Status, StatusText } from "../ui/status.tsx";
import { Definition, occasionOf } from "./definition.tsx";
import { type Trust, TrustButton, WhoMayTrust, WithdrawButton } from "./trust.tsx";

const SOURCES: Record<FoundHook["source"], string> = {
  extension: t("Settings"),
  repository: t("Repository @hook"),
  plugin: t("Plugin @hook"),
  other: t("Other @hook"),
};

const STANDINGS: Record<FoundHook["trust"], Status> = {
  trusted: { tone: "good", label: t("Trusted") },
  untrusted: { tone: "paused", label: t("Not trusted, so it does not run") },
  changed: { tone: "attention", label: t("It has changed, and needs trusting again") },
};

type Context = { trusts: Trust[]; environment: string | undefined };

function FoundRow({ hook, trusts, environment }: Context & { hook: FoundHook }): ReactNode {
  const own = trusts.filter(({ name }) => name === hook.key);
  return (
    <Row icon={Anchor} name={occasionOf(hook)} badge={<Badge>{SOURCES[hook.source]}</Badge>}>
      <div className="flex flex-col gap-2 pr-2">
        <Definition hook={hook} />
        <div className="flex min-h-control flex-wrap items-center gap-2">
          <p className="mr-auto flex">
            <StatusText {...STANDINGS[hook.trust]} />
          </p>
          {own.length > 0 && <WithdrawButton trusts={own} />}
          {hook.trust !== "trusted" && <TrustButton hook={hook} environment={environment} />}
        </div>
      </div>
    </Row>
  );
}

/** The hooks that Codex has found, and the files that it could not read. */
export function FoundHookList({
  hooks,
  faults,
  empty,
  ...context
}: FoundHooks & Context & { empty: string }): ReactNode {
  return (
    <>
      {faults.map(({ path, message }) => (
        <Caution key={path + message}>{path ? `${path}: ${message}` : message}</Caution>
      ))}
      <Rows label={t("Hooks that Codex finds")} empty={empty}>
        {hooks.map((hook) => (
          <FoundRow key={hook.key} hook={hook} {...context} />
        ))}
      </Rows>
      {hooks.some(({ source }) => source !== "extension") && <WhoMayTrust />}
    </>
  );
}
