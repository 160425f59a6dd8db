import type { ReactNode } from "react";
import { t } from "../language/text.ts";
import { useStore } from "../sync/store.ts";
import { Button } from "../ui/button.tsx";
import { isOutdated } from "./release.ts";

export function ReleaseNotice(): ReactNode {
  if (!useStore(isOutdated)) return null;
  return (
    <p role="status" className="flex items-center justify-center gap-1 border-b bg-sunken px-3 text-xs">
      {t("Slipway has been updated.")}
      <Button look="quiet" className="text-accent!" onClick={() => location.reload()}>
        {t("Reload")}
      </Button>
    </p>
  );
}
