import type { UseQueryResult } from "@tanstack/react-query";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../language/text.ts";
import { ErrorNote } from "./problem.tsx";
import { Spinner } from "./status.tsx";

/** Fades in late, so that a quick answer shows no flash. */
export function Loading(): ReactNode {
  return (
    <div
      role="status"
      aria-label={t("Loading")}
      className="grid flex-1 place-items-center p-6 text-soft transition-opacity delay-300 starting:opacity-0"
    >
      <Spinner />
    </div>
  );
}

/** Stands in for a query that has no data yet. */
export function Pending({ query }: { query: Pick<UseQueryResult, "error" | "refetch"> }): ReactNode {
  if (!query.error) return <Loading />;
  return (
    <div className="mx-auto w-full max-w-xl p-4">
      <ErrorNote error={query.error} retry={query.refetch} />
    </div>
  );
}

type EmptyProps = { icon: LucideIcon; title: string; children: ReactNode; action?: ReactNode };

export function Empty({ icon: Icon, title, children, action }: EmptyProps): ReactNode {
  return (
    <div className="m-auto flex max-w-sm flex-col items-center px-6 py-12 text-center">
      <span className="card mb-3 grid size-10 place-items-center text-soft">
        <Icon className="size-5" />
      </span>
      <p className="font-medium">{title}</p>
      <p className="mt-1 text-soft">{children}</p>
      {action && <div className="mt-4">{action}</div>}
    </div>
  );
}
