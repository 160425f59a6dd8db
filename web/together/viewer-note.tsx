import { Eye } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../language/text.ts";

/** Stands in for the composer. */
export default function ViewerNote(): ReactNode {
  return (
    <p className="flex shrink-0 items-center gap-2 rounded-xl border bg-sunken px-3.5 py-3">
      <Eye className="text-soft" />
      {t("As a viewer, you can read what the team shares. An admin can make you a member.")}
    </p>
  );
}
