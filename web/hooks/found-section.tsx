import { ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { ofKind, useExtensions } from "../extensions/extensions.ts";
import { FindingsNote, useFindings } from "../extensions/findings.tsx";
import { SCOPE_NAMES, useViewpoint } from "../extensions/place.tsx";
import { Section } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { Row, Rows } from "../settings/rows.tsx";
import { Badge } from "../ui/status.tsx";
import { FoundHookList } from "./found-hooks.tsx";
import { type Trust, WithdrawButton } from "./trust.tsx";

/** Such as that of a hook on a task's branch, or all of them while Codex cannot be asked. */
function OtherTrusts({ trusts }: { trusts: Trust[] }): ReactNode {
  if (trusts.length === 0) return null;
  return (
    <>
      <h3 className="font-medium">{t("Trusted, but not listed above")}</h3>
      <Rows label={t("Trusted, but not listed above")}>
        {trusts.map((trust) => (
          <Row
            key={trust.id}
            icon={ShieldCheck}
            name={trust.name}
            badge={<Badge>{SCOPE_NAMES[trust.scope]}</Badge>}
            detail={<code>{trust.hash}</code>}
            controls={<WithdrawButton trusts={[trust]} />}
          />
        ))}
      </Rows>
    </>
  );
}

export function FoundSection(): ReactNode {
  const { environment } = useViewpoint();
  const findings = useFindings("GET /teams/:team/inspection/hooks");
  const found = findings.query;
  const trusts = ofKind(useExtensions().data?.extensions ?? [], "hookTrust");
  const hooks = found.data?.hooks.filter(({ source }) => source !== "extension") ?? [];
  const isLooking = !findings.lack && found.isPending;
  return (
    <Section
      title={t("From the repository and plugins")}
      description={t("Each runs only after an admin has trusted its hash.")}
    >
      <FindingsNote findings={findings} alsoRefreshes={["GET /teams/:team/hook-runs"]} />
      {found.data && (
        <FoundHookList
          hooks={hooks}
          faults={found.data.faults}
          trusts={trusts}
          environment={environment?.name}
          empty={t("Codex finds none. A repository keeps its hooks in .codex/hooks.json.")}
        />
      )}
      {!isLooking && <OtherTrusts trusts={trusts.filter(({ name }) => !hooks.some(({ key }) => key === name))} />}
    </Section>
  );
}
