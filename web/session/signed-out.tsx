import type { ReactNode } from "react";
import { t } from "../language/text.ts";
import { isInstalledApp } from "../phone/install-offer.ts";
import { PasteLink } from "../phone/paste-link.tsx";
import { useStore } from "../sync/store.ts";
import { CopyButton } from "../ui/copy-button.tsx";
import { ProblemNote } from "../ui/problem.tsx";
import { Doorstep } from "./doorstep.tsx";
import { linkProblem } from "./sign-in-link.ts";

const COMMAND = "npx slipway link";

export default function SignedOut(): ReactNode {
  const problem = useStore(linkProblem);
  return (
    <Doorstep title={t("Sign in to Slipway")}>
      {problem && <ProblemNote problem={problem} />}
      <p className="text-base text-soft">
        {t("Run this where Slipway is installed, and open the link that it prints.")}
      </p>
      <div className="card flex items-center justify-between py-1.5 pr-1.5 pl-3.5">
        <code>{COMMAND}</code>
        <CopyButton text={COMMAND} label={t("Copy the command")} />
      </div>
      <p className="text-xs text-soft">{t("A device that is signed in can also make a link, in Settings.")}</p>
      {isInstalledApp && <PasteLink />}
    </Doorstep>
  );
}
