import { useMutation } from "@tanstack/react-query";
import { Fingerprint, LogIn } from "lucide-react";
import { type ReactNode, useState } from "react";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { refresh, useRead } from "../sync/queries.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { atLocalhost, createPasskey, hasLocalhost, passkeyObstacle, provePasskey } from "./passkeys.ts";
import { ProviderFailure } from "./provider-failure.tsx";
import { inTeam } from "./teams.ts";

const LARGE = "min-h-9! w-full touch:min-h-control!";
const LONGEST_NEXT = 500;

type Way = { kind: "provider"; provider: string } | { kind: "passkey" } | { kind: "newcomer"; name: string };

/** The page that was asked for, to which a provider sends the browser back. */
function here(): string {
  const href = location.pathname + location.search + location.hash;
  return href.length > LONGEST_NEXT || href.startsWith("//") ? "/" : href;
}

async function byPasskey(way: Way, invitation: string | undefined): Promise<{ team: string | null }> {
  if (way.kind === "newcomer") {
    const offer = await client.call("POST /sign-up/passkey/options", { body: { name: way.name, invitation } });
    return client.call("POST /sign-up/passkey", { body: { passkey: await createPasskey(offer), invitation } });
  }
  const passkey = await provePasskey(await client.call("POST /sign-in/passkey/options", {}));
  return client.call("POST /sign-in/passkey", { body: { passkey, invitation } });
}

async function enter(way: Way, invitation: string | undefined): Promise<void> {
  if (way.kind === "provider") {
    const body = { invitation, next: here() };
    const { url } = await client.call("POST /sign-in/providers/:provider", { provider: way.provider, body });
    return location.assign(url);
  }
  const { team } = await byPasskey(way, invitation);
  if (team) location.replace(inTeam(team));
  else await refresh("GET /account");
}

export function Divider({ children }: { children: string }): ReactNode {
  return (
    <p className="flex items-center gap-3 text-xs text-soft before:h-px before:flex-1 before:bg-edge after:h-px after:flex-1 after:bg-edge">
      {children}
    </p>
  );
}

function Obstacle({ children }: { children: string }): ReactNode {
  return (
    <div className="flex flex-col items-center text-xs text-soft">
      <p>{children}</p>
      {hasLocalhost && (
        <a href={atLocalhost(here())} className={`${buttonClass("quiet")} text-accent!`}>
          {t("Continue at localhost")}
        </a>
      )}
    </div>
  );
}

/** The providers, and passkeys. With an invitation, each of them also joins its team. */
export function WaysIn({ invitation }: { invitation?: string }): ReactNode {
  const options = useRead("GET /sign-in", {});
  const [name, setName] = useState("");
  const entering = useMutation({ mutationFn: (way: Way) => enter(way, invitation) });
  if (!options.data) return <Pending query={options} />;

  const { providers, signUp } = options.data;
  const obstacle = passkeyObstacle();
  const taken = entering.isPending ? entering.variables : undefined;
  return (
    <>
      {entering.isIdle && <ProviderFailure />}
      <ErrorNote error={entering.error} />
      <div className="flex flex-col gap-2">
        {providers.map(({ id, name: provider }) => (
          <Button
            key={id}
            wraps
            icon={LogIn}
            className={LARGE}
            busy={taken?.kind === "provider" && taken.provider === id}
            onClick={() => entering.mutate({ kind: "provider", provider: id })}
          >
            {t("Continue with {provider}", { provider })}
          </Button>
        ))}
        <Button
          icon={Fingerprint}
          className={LARGE}
          refusal={obstacle}
          busy={taken?.kind === "passkey"}
          onClick={() => entering.mutate({ kind: "passkey" })}
        >
          {t("Sign in with a passkey")}
        </Button>
        {obstacle && <Obstacle>{obstacle}</Obstacle>}
      </div>
      {!obstacle && (invitation !== undefined || signUp === "open") && (
        <>
          <Divider>{t("New here?")}</Divider>
          <div className="text-left">
            <Form onSubmit={() => entering.mutate({ kind: "newcomer", name })}>
              <Field required label={t("Your name")} value={name} onValue={setName} />
              <Button type="submit" look="primary" className={LARGE} busy={taken?.kind === "newcomer"}>
                {t("Sign up with a passkey")}
              </Button>
            </Form>
          </div>
        </>
      )}
      {invitation === undefined && signUp !== "open" && (
        <p className="text-xs text-soft">
          {signUp === "domains" && providers.length > 0
            ? t("New here? Continue with your work account, or open an invitation link.")
            : t("New here? Ask an admin of your team for an invitation link.")}
        </p>
      )}
    </>
  );
}
