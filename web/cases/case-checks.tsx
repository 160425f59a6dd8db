import type { ReactNode } from "react";
import { t } from "../language/text.ts";
import { CommandRows } from "../ui/command-rows.tsx";

export const filled = (rows: string[]): string[] => rows.filter((row) => row.trim() !== "");

export function CaseChecks(props: { rows: string[]; onChange(rows: string[]): void }): ReactNode {
  return <CommandRows hint={t("The case passes if all of these do. It needs at least one.")} {...props} />;
}
