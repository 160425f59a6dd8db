import type { ReactNode } from "react";
import { Link } from "wouter";
import { PLACES } from "../frame/places.ts";
import { t } from "../language/text.ts";
import { buttonClass } from "../ui/button.tsx";

/** Stands beside whatever waits for a runner, or lost one. */
export function RunnersLink(): ReactNode {
  return (
    <Link href={PLACES.runners.href} className={`${buttonClass("plain")} text-ink`}>
      {t("See the runners")}
    </Link>
  );
}
