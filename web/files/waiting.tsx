import type { ComponentProps, ReactNode } from "react";
import { t } from "../language/text.ts";
import { Pending } from "../ui/placeholder.tsx";
import { StatusText } from "../ui/status.tsx";

export function Waking(): ReactNode {
  return (
    <p role="status" className="grid flex-1 place-items-center p-6 text-soft">
      <StatusText tone="active" label={t("Waking the task…")} />
    </p>
  );
}

/** Stands in for something that is read from the sandbox, which takes a moment if the task sleeps. */
export function Waiting({ awake, query }: { awake: boolean } & ComponentProps<typeof Pending>): ReactNode {
  return awake || query.error ? <Pending query={query} /> : <Waking />;
}
