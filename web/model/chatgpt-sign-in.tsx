import { useMutation } from "@tanstack/react-query";
import { ExternalLink } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { type ErrorCode, problemOf } from "../../protocol/errors.ts";
import type { DeviceCode } from "../../protocol/sign-in.ts";
import { rich } from "../language/rich.tsx";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { useTeam } from "../sync/session.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { Actions } from "../ui/form.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { StatusText } from "../ui/status.tsx";
import { Due } from "../ui/time.tsx";
import { pathOf } from "./connection.ts";

/** The code outlasts these. Any other failure ends it, as does its expiry, which the edge's clock decides. */
const PASSING: ErrorCode[] = ["edge_unreachable", "provider_unreachable", "too_many_requests"];

type SignInProps = { personal: boolean; onSaved(): Promise<void> };
type CodeProps = SignInProps & { device: DeviceCode; onEnd(failure: Error | null): void };

function Code({ personal, device, onSaved, onEnd }: CodeProps): ReactNode {
  const team = useTeam();
  const { secret, code, url, intervalMs, expiresAt } = device;
  const [trouble, setTrouble] = useState<Error | null>(null);
  const { mutate, status, data } = useMutation({
    mutationFn: () => client.call(`PUT ${pathOf(personal)}/chatgpt`, { team, body: { secret } }),
    async onSettled(answer, error) {
      setTrouble(error);
      if (answer?.connection) await onSaved();
      if (error && !PASSING.includes(problemOf(error).code)) onEnd(error);
    },
  });
  useEffect(() => {
    if (status === "pending" || data?.connection) return undefined;
    const timer = setTimeout(mutate, intervalMs);
    return () => clearTimeout(timer);
  }, [mutate, status, data, intervalMs]);

  return (
    <>
      <div className="flex flex-col gap-2 rounded-lg border bg-sunken p-3">
        <p className="wrap-anywhere">{t("Enter this code at {url}", { url })}</p>
        <div className="flex items-center gap-2">
          <code className="text-xl font-semibold tracking-wider select-all">{code}</code>
          <CopyButton text={code} label={t("Copy the code")} />
        </div>
        <p className="text-xs text-soft">{rich("The code expires {when}.", { when: <Due time={expiresAt} /> })}</p>
      </div>
      <ErrorNote error={trouble} />
      <Actions remark={<StatusText tone="active" label={t("Waiting for ChatGPT")} />}>
        <a href={url} target="_blank" rel="noreferrer" className={buttonClass("primary")}>
          <ExternalLink />
          {t("Open ChatGPT")}
        </a>
        <Button look="quiet" onClick={() => onEnd(null)}>
          {t("Cancel")}
        </Button>
      </Actions>
    </>
  );
}

export function ChatGptSignIn({ personal, onSaved, cancel }: SignInProps & { cancel: ReactNode }): ReactNode {
  const team = useTeam();
  const [failure, setFailure] = useState<Error | null>(null);
  const begin = useMutation({
    mutationFn: () => client.call(`POST ${pathOf(personal)}/chatgpt`, { team }),
    onMutate: () => setFailure(null),
    onError: setFailure,
  });

  function end(cause: Error | null): void {
    setFailure(cause);
    begin.reset();
  }

  if (begin.data) return <Code personal={personal} device={begin.data} onSaved={onSaved} onEnd={end} />;
  return (
    <>
      <p className="text-soft">
        {personal
          ? t("Your turns count against your ChatGPT plan. No sandbox ever holds the sign-in.")
          : t("The whole team's turns count against this one ChatGPT plan. No sandbox ever holds the sign-in.")}
      </p>
      <ErrorNote error={failure} />
      <Actions>
        <Button look="primary" busy={begin.isPending} onClick={() => begin.mutate()}>
          {t("Sign in with ChatGPT")}
        </Button>
        {cancel}
      </Actions>
    </>
  );
}
