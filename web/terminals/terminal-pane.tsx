import type { ReactNode } from "react";
import type { Task } from "../../protocol/tasks.ts";
import { Loading } from "../ui/placeholder.tsx";

export default function TerminalPane(_: { task: Task; onClose(): void }): ReactNode {
  return <Loading />;
}
