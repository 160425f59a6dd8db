import type { ReactNode } from "react";
import { t } from "../language/text.ts";
import { isInstalledApp } from "../phone/install-offer.ts";
import { PasteLink } from "../phone/paste-link.tsx";
import { useStore } from "../sync/store.ts";
import { CopyButton } from "../ui/copy-button.tsx";
import { ProblemNote } from "../ui/problem.tsx";
import { Doorstep } from "./doorstep.tsx";
import { linkProblem } from "./sign-in-link.ts";
import { Divider, WaysIn } from "./ways-in.tsx";

const COMMAND = "npx slipway link";

export function SignedOut(): ReactNode {
  const problem = useStore(linkProblem);
  return (
    <Doorstep title={t("Sign in to Slipway")}>
      {problem && <ProblemNote problem={problem} />}
      <WaysIn />
      <Divider>{t("Or with a one-time link")}</Divider>
      <p className="text-soft">
        {t("A device that is signed in makes one in Settings, under Account. This command prints one too:")}
      </p>
      <div className="card flex items-center justify-between py-1.5 pr-1.5 pl-3.5">
        <code>{COMMAND}</code>
        <CopyButton text={COMMAND} label={t("Copy the command")} />
      </div>
      {isInstalledApp && <PasteLink />}
    </Doorstep>
  );
}
