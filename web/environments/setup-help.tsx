import { ScanSearch, Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../language/text.ts";
import { Button } from "../ui/button.tsx";
import { Actions } from "../ui/form.tsx";

export const HELPERS = ["propose", "prepare"] as const;
export type Helper = (typeof HELPERS)[number];

type SetupHelpProps = {
  hasRepository: boolean;
  busy: string | false;
  remark?: ReactNode;
  onChoose(helper: Helper): void;
};

/** The two ways to a setup script that nobody has to write. */
export function SetupHelp({ hasRepository, busy, remark, onChoose }: SetupHelpProps): ReactNode {
  const refusal = hasRepository ? undefined : t("Give a Git URL first.");
  return (
    <Actions remark={remark}>
      <Button icon={ScanSearch} busy={busy === "propose"} refusal={refusal} onClick={() => onChoose("propose")}>
        {t("Propose from lock files")}
      </Button>
      <Button icon={Sparkles} busy={busy === "prepare"} onClick={() => onChoose("prepare")}>
        {t("Prepare with Codex")}
      </Button>
    </Actions>
  );
}
