import type { ReactNode } from "react";
import { Link } from "wouter";
import { t } from "../language/text.ts";
import { taskHref } from "../tasks/addresses.ts";
import { buttonClass } from "../ui/button.tsx";

export function TaskLink({ task }: { task: string }): ReactNode {
  return (
    <Link href={taskHref(task)} className={`${buttonClass("plain")} self-start`}>
      {t("Open the task")}
    </Link>
  );
}
