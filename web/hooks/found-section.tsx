import { useMutation } from "@tanstack/react-query";
import { RotateCw, ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { ofKind, useExtensions } from "../extensions/extensions.ts";
import { SCOPE_NAMES, useLack, useViewpoint } from "../extensions/place.tsx";
import { Section } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { Row, Rows } from "../settings/rows.tsx";
import { client } from "../sync/client.ts";
import { refresh, useRead } from "../sync/queries.ts";
import { useWorkRefusal } from "../together/rights.ts";
import { Button } from "../ui/button.tsx";
import { Caution } from "../ui/caution.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { Badge } from "../ui/status.tsx";
import { FoundHookList } from "./found-hooks.tsx";
import { type Trust, WithdrawButton } from "./trust.tsx";

const FOUND = "GET /teams/:team/inspection/hooks";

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
  const { team, environment, inspected, isPending } = useViewpoint();
  const isViewer = useWorkRefusal() !== undefined;
  const lack = useLack("runner");
  const obstacle = isViewer ? t("Looking for hooks starts a sandbox, which a viewer cannot do.") : lack;
  const found = useRead(FOUND, { team, query: inspected }, { enabled: !isPending && !obstacle });
  const renewal = useMutation({
    async mutationFn() {
      await client.call(FOUND, { team, query: { ...inspected, fresh: "true" } });
      await refresh(FOUND, "GET /teams/:team/hook-runs");
    },
  });
  const trusts = ofKind(useExtensions().data?.extensions ?? [], "hookTrust");
  const hooks = found.data?.hooks.filter(({ source }) => source !== "extension") ?? [];
  const isLooking = !obstacle && found.isPending;
  return (
    <Section
      title={t("From the repository and plugins")}
      description={t("Each runs only after an admin has trusted its hash.")}
      actions={
        <Button icon={RotateCw} refusal={obstacle} busy={renewal.isPending} onClick={() => renewal.mutate()}>
          {t("Refresh")}
        </Button>
      }
    >
      {obstacle && <Caution>{obstacle}</Caution>}
      {!obstacle && !isPending && !inspected.environment && (
        <Caution>{t("Without a published environment there is no repository, so only plugins are searched.")}</Caution>
      )}
      <ErrorNote error={renewal.error ?? (found.data ? found.error : null)} />
      {found.data ? (
        <FoundHookList
          hooks={hooks}
          faults={found.data.faults}
          trusts={trusts}
          environment={environment?.name}
          empty={t("Codex finds none. A repository keeps its hooks in .codex/hooks.json.")}
        />
      ) : (
        !obstacle && <Pending query={found} />
      )}
      {!isLooking && <OtherTrusts trusts={trusts.filter(({ name }) => !hooks.some(({ key }) => key === name))} />}
    </Section>
  );
}
