import { useMutation } from "@tanstack/react-query";
import { Fingerprint, LogIn } from "lucide-react";
import type { ReactNode } from "react";
import type { SignInMethod } from "../../protocol/accounts.ts";
import { Section } from "../frame/page.tsx";
import { rich } from "../language/rich.tsx";
import { t } from "../language/text.ts";
import { atLocalhost, createPasskey, hasLocalhost, passkeyObstacle } from "../session/passkeys.ts";
import { ProviderFailure } from "../session/provider-failure.tsx";
import { signInHere } from "../session/teams.ts";
import { RemovalButton } from "../settings/change-dialog.tsx";
import { Row, Rows } from "../settings/rows.tsx";
import { client } from "../sync/client.ts";
import { refresh, useRead } from "../sync/queries.ts";
import { useSession } from "../sync/session.ts";
import { Button } from "../ui/button.tsx";
import { Actions } from "../ui/form.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { Ago } from "../ui/time.tsx";

async function addPasskey(): Promise<void> {
  const passkey = await createPasskey(await client.call("POST /account/passkeys/options", {}));
  await client.call("POST /account/passkeys", { body: { passkey } });
  await refresh("GET /account/methods");
}

async function connect(provider: string): Promise<void> {
  const body = { next: location.pathname };
  location.assign((await client.call("POST /account/providers/:provider", { provider, body })).url);
}

/** The cookie belongs to this host, so a link carries the sign-in over. */
async function moveToLocalhost(): Promise<void> {
  const { url } = await client.call("POST /sign-in-links", { query: { minutes: 1 } });
  location.assign(atLocalhost(signInHere(new URL(url).hash.slice(1))));
}

function MethodRow({ method, refusal }: { method: SignInMethod; refusal: string | undefined }): ReactNode {
  const { id, kind, detail, createdAt } = method;
  const name = kind === "passkey" ? t("Passkey from {device}", { device: method.name }) : method.name;
  const removal = (
    <RemovalButton
      title={t("Remove {name}?", { name })}
      action={t("Remove")}
      refusal={refusal}
      send={(signal) => client.call("DELETE /account/methods/:method", { method: id, signal })}
      stale={["GET /account/methods", "GET /account"]}
    >
      {t("It will no longer sign you in. Devices that are signed in stay so.")}
    </RemovalButton>
  );
  return (
    <Row
      icon={kind === "passkey" ? Fingerprint : LogIn}
      name={name}
      detail={rich("{detail} · added {when}", { detail, when: <Ago time={createdAt} /> })}
      controls={removal}
    />
  );
}

function Additions(): ReactNode {
  const providers = useRead("GET /sign-in", {}).data?.providers ?? [];
  const adding = useMutation({ mutationFn: ({ act }: { id: string; act(): Promise<void> }) => act() });
  const obstacle = passkeyObstacle();
  const doing = (id: string, act: () => Promise<void>): { busy: boolean; onClick(): void } => ({
    busy: adding.isPending && adding.variables.id === id,
    onClick: () => adding.mutate({ id, act }),
  });
  return (
    <>
      {adding.isIdle && <ProviderFailure />}
      <ErrorNote error={adding.error} />
      <Actions remark={obstacle}>
        {providers.map(({ id, name }) => (
          <Button key={id} wraps icon={LogIn} {...doing(`provider:${id}`, () => connect(id))}>
            {t("Connect {provider}", { provider: name })}
          </Button>
        ))}
        <Button icon={Fingerprint} refusal={obstacle} {...doing("passkey", addPasskey)}>
          {t("Add a passkey")}
        </Button>
        {hasLocalhost && (
          <Button look="quiet" className="text-accent!" {...doing("localhost", moveToLocalhost)}>
            {t("Continue at localhost")}
          </Button>
        )}
      </Actions>
    </>
  );
}

export function Methods(): ReactNode {
  const query = useRead("GET /account/methods", {});
  const methods = query.data?.methods;
  // The operator can always get a link from the install.
  const isLast = !useSession().account.operator && methods?.length === 1;
  const refusal = isLast ? t("Your only way to sign in cannot be removed until you add another.") : undefined;
  return (
    <Section title={t("Ways to sign in")} description={refusal}>
      {methods ? (
        <Rows label={t("Ways to sign in")} empty={t("None yet, so you sign in by one-time links alone.")}>
          {methods.map((method) => (
            <MethodRow key={method.id} method={method} refusal={refusal} />
          ))}
        </Rows>
      ) : (
        <Pending query={query} />
      )}
      <Additions />
    </Section>
  );
}
