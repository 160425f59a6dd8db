import { createContext } from "react";
import type { Task } from "../../protocol/tasks.ts";
import type { Base } from "./targets.ts";

/** What it takes to reach a task's files. */
export type Workspace = Pick<Task, "id" | "repository" | "workingDirectory" | "awake">;

export type Surroundings = Base & { task: string; awake: boolean };

/** Of the text that is being drawn. Without it, paths lead nowhere. */
export const SurroundingsContext = createContext<Surroundings | undefined>(undefined);

/** A link cannot hold another link, or a button. */
export const InLink = createContext(false);
