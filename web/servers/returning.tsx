import { type ReactNode, useEffect, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { useExtensionChange } from "../extensions/extensions.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { Caution } from "../ui/caution.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { StatusText } from "../ui/status.tsx";
import { SERVERS_PAGE } from "./address.ts";

/** The provider's way back names no scope or environment, so the tab keeps them meanwhile. */
const LEFT_AT = "server-authorisation";

export function leaveFor(provider: string): void {
  sessionStorage.setItem(LEFT_AT, location.search);
  location.assign(provider);
}

/** Finishes OAuth if the provider has just sent the person back, and says how it went. */
export function AuthorisationOutcome(): ReactNode {
  const [{ code, state = "", iss, error, error_description: description }] = useState(() =>
    Object.fromEntries(new URLSearchParams(location.search)),
  );
  const finish = useExtensionChange((signal) =>
    client.call("POST /account/server-authorisations", { body: { code: code ?? "", state, iss }, signal }),
  );
  const { mutate } = finish;
  useEffect(() => {
    // A code is good once, so it leaves the address before it is sent.
    const search = new URLSearchParams(location.search);
    if (!search.has("code") && !search.has("error")) return;
    navigate(SERVERS_PAGE + (sessionStorage.getItem(LEFT_AT) ?? ""), { replace: true });
    sessionStorage.removeItem(LEFT_AT);
    if (!search.has("error")) mutate();
  }, [mutate]);

  if (error !== undefined) {
    const reason = (description ?? error).slice(0, 200);
    return <Caution>{t("The server was not authorised. Its provider says: {reason}", { reason })}</Caution>;
  }
  if (finish.isIdle || finish.isError) return <ErrorNote error={finish.error} />;
  return (
    <p role="status">
      {finish.isSuccess ? (
        <StatusText tone="good" label={t("{name} is authorised.", finish.data)} />
      ) : (
        <StatusText tone="active" label={t("Finishing the authorisation")} />
      )}
    </p>
  );
}
