import type { ReactNode } from "react";
import type { Task } from "../../protocol/tasks.ts";
import { Loading } from "../ui/placeholder.tsx";

export default function FilesPanel(_: { task: Task }): ReactNode {
  return <Loading />;
}
