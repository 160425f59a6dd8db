import { KeyRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ExtensionOf } from "../../protocol/extensions.ts";
import { useLack, useViewpoint } from "../extensions/place.tsx";
import { t } from "../language/text.ts";
import { useChange } from "../sync/change.ts";
import { client } from "../sync/client.ts";
import { SLOW_ANSWER_MS } from "../sync/commands.ts";
import { Button } from "../ui/button.tsx";
import { Caution } from "../ui/caution.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Field } from "../ui/field.tsx";
import { SERVERS_PAGE } from "./address.ts";
import { leaveFor } from "./returning.tsx";

type ServerProps = { server: ExtensionOf<"server"> };

export function AuthoriseDialog({ server, onClose }: ServerProps & { onClose(): void }): ReactNode {
  const { team } = useViewpoint();
  const lack = useLack("oauth");
  const [typed, setTyped] = useState({ clientId: "", clientSecret: "", scope: "" });
  const body = Object.fromEntries(Object.entries(typed).filter(([, value]) => value.trim() !== ""));
  const begin = useChange(
    (signal) =>
      client.call("POST /teams/:team/extensions/:extension/authorisation", {
        team,
        extension: server.id,
        body,
        signal,
      }),
    [],
    ({ url }) => leaveFor(url),
    SLOW_ANSWER_MS,
  );
  const editing = (name: keyof typeof typed): { value: string; onValue(value: string): void } => ({
    value: typed[name],
    onValue: (value) => setTyped({ ...typed, [name]: value }),
  });
  return (
    <FormDialog
      title={t("Authorise {name}", { name: server.name })}
      action={t("Continue")}
      progress={begin}
      onSubmit={() => begin.mutate()}
      onClose={onClose}
    >
      <p>{t("You sign in at the server's provider and come back here. Its tokens never enter a sandbox.")}</p>
      {server.scope !== "personal" && <p>{t("Every task that has this server will use your authorisation.")}</p>}
      {lack && <Caution>{lack}</Caution>}
      <Disclosure summary={t("Use your own OAuth client")}>
        <div className="flex flex-col gap-4 pt-2">
          <Field
            label={t("Client ID")}
            hint={t("For a server that registers no clients itself. Its redirect address is {address}.", {
              address: location.origin + SERVERS_PAGE,
            })}
            {...editing("clientId")}
          />
          <Field label={t("Client secret")} type="password" {...editing("clientSecret")} />
          <Field label={t("OAuth scope")} hint={t("Empty takes what the server asks for.")} {...editing("scope")} />
        </div>
      </Disclosure>
    </FormDialog>
  );
}

/** Begins OAuth, which ends on the page of MCP servers. */
export function AuthoriseButton({ server }: ServerProps): ReactNode {
  const refusal = useViewpoint().refusalFor(server.scope);
  const [isAsking, setAsking] = useState(false);
  if (server.transport.type !== "http") return null;
  return (
    <>
      <Button icon={KeyRound} refusal={refusal} onClick={() => setAsking(true)}>
        {server.hasSecret ? t("Authorise again") : t("Authorise")}
      </Button>
      {isAsking && <AuthoriseDialog server={server} onClose={() => setAsking(false)} />}
    </>
  );
}
