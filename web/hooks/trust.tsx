import { type ReactNode, useState } from "react";
import type { RouteName } from "../../protocol/api.ts";
import type { Place } from "../../protocol/configuration.ts";
import type { ExtensionOf } from "../../protocol/extensions.ts";
import type { FoundHook } from "../../protocol/inspection.ts";
import { useExtensionChange } from "../extensions/extensions.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { refresh } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { useIsAdmin } from "../together/rights.ts";
import { Button } from "../ui/button.tsx";
import { Caution } from "../ui/caution.tsx";
import { ConfirmDialog, FormDialog } from "../ui/dialog.tsx";
import { Definition, occasionOf } from "./definition.tsx";

export type Trust = ExtensionOf<"hookTrust">;

export const TASK_HOOKS = "GET /teams/:team/tasks/:task/hooks" satisfies RouteName;

const useTrustRefusal = (): string | undefined =>
  useIsAdmin() ? undefined : t("Only the team's owners and admins can trust a hook or withdraw that.");

function useTrustChange(
  send: (signal: AbortSignal) => Promise<unknown>,
  onDone: () => void,
): ReturnType<typeof useExtensionChange> {
  return useExtensionChange(send, () => {
    void refresh(TASK_HOOKS);
    onDone();
  });
}

type TrustProps = { hook: FoundHook; environment: string | undefined };

function TrustDialog({ hook, environment, onClose }: TrustProps & { onClose(): void }): ReactNode {
  const team = useTeam();
  const query: Place = environment ? { scope: "environment", environment } : { scope: "team" };
  const body = { kind: "hookTrust", name: hook.key, hash: hook.hash, enabled: true } as const;
  const change = useTrustChange(
    (signal) => client.call("POST /teams/:team/extensions", { team, query, body, signal }),
    onClose,
  );
  const event = occasionOf(hook);
  return (
    <FormDialog
      title={t("Trust this hook?")}
      action={t("Trust")}
      progress={change}
      onSubmit={() => change.mutate()}
      onClose={onClose}
    >
      <p className="wrap-anywhere">
        {environment
          ? t("From their next turn, tasks of {environment} run this at {event}.", { environment, event })
          : t("From their next turn, the team's tasks run this at {event}.", { event })}
      </p>
      <Definition hook={hook} />
      <Caution>
        {t("The hash covers the hook's definition, not the scripts that it calls. Those can change and still run.")}
      </Caution>
    </FormDialog>
  );
}

export function TrustButton({ hook, environment }: TrustProps): ReactNode {
  // What is trusted is what was read, even if the list is read again meanwhile.
  const [shown, setShown] = useState<FoundHook>();
  return (
    <>
      <Button refusal={useTrustRefusal()} onClick={() => setShown(hook)}>
        {hook.trust === "changed" ? t("Trust again") : t("Trust")}
      </Button>
      {shown && <TrustDialog hook={shown} environment={environment} onClose={() => setShown(undefined)} />}
    </>
  );
}

/** Withdraws every trust in one hook, or the team's would take the place of the environment's. */
export function WithdrawButton({ trusts }: { trusts: Trust[] }): ReactNode {
  const team = useTeam();
  const [isAsking, setAsking] = useState(false);
  const close = (): void => setAsking(false);
  const change = useTrustChange(
    (signal) =>
      Promise.all(
        trusts.map(({ id }) =>
          client.call("DELETE /teams/:team/extensions/:extension", { team, extension: id, signal }),
        ),
      ),
    close,
  );
  return (
    <>
      <Button look="quiet" refusal={useTrustRefusal()} onClick={() => setAsking(true)}>
        {t("Withdraw trust")}
      </Button>
      {isAsking && (
        <ConfirmDialog
          title={t("Withdraw trust in this hook?")}
          action={t("Withdraw trust")}
          progress={change}
          onConfirm={() => change.mutate()}
          onClose={close}
        >
          {trusts.some(({ scope }) => scope === "team")
            ? t("It was trusted for the whole team, and stops running in every environment that relies on that.")
            : t("From their next turn, this environment's tasks no longer run it.")}
        </ConfirmDialog>
      )}
    </>
  );
}

/** Tells those who cannot trust a hook who can. */
export function WhoMayTrust(): ReactNode {
  const refusal = useTrustRefusal();
  return refusal && <p className="text-xs text-soft">{refusal}</p>;
}
