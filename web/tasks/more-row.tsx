import { ChevronDown, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { problemOf } from "../../protocol/errors.ts";
import { t } from "../language/text.ts";
import type { Listing } from "../sync/live-list.ts";
import { Button } from "../ui/button.tsx";

type Props = { listing: Listing | undefined; tabIndex: number; onMore(): void };

/** Ends a list of tasks that is not all there: it is loading, has more pages, or could not be read. */
export function MoreRow({ listing, tabIndex, onMore }: Props): ReactNode {
  const { error, loading = true } = listing ?? {};
  const text = loading ? t("Loading") : t("Show more");
  return (
    <Button
      look="quiet"
      icon={error ? RotateCw : ChevronDown}
      busy={loading}
      tabIndex={tabIndex}
      title={error ? problemOf(error).message : undefined}
      className="min-w-0 flex-1 justify-start gap-2! px-2! font-normal!"
      onClick={onMore}
    >
      <span className="truncate">{error ? t("Not loaded. Try again") : text}</span>
    </Button>
  );
}
