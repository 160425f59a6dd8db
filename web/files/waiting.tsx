import { type ComponentProps, type ReactNode, useState } from "react";
import { t } from "../language/text.ts";
import { Loading, Pending } from "../ui/placeholder.tsx";
import { StatusText } from "../ui/status.tsx";

/** Stands in for something that comes from the sandbox, which takes a moment if the task sleeps. */
export function Waiting({ awake, query }: { awake: boolean } & Partial<ComponentProps<typeof Pending>>): ReactNode {
  // A task counts as awake before its sandbox is ready.
  const [wasAwake] = useState(awake);
  if (query?.error) return <Pending query={query} />;
  if (wasAwake) return <Loading />;
  return (
    <p role="status" className="grid flex-1 place-items-center p-6 text-soft">
      <StatusText tone="active" label={t("Waking the task…")} />
    </p>
  );
}
