import { z } from "zod";
import { EnvironmentName } from "./environments.ts";
import { limits } from "./limits.ts";
import { Id, Title } from "./values.ts";

/** As people type it: `./apps/web/` and `apps\web` both mean `apps/web`, and "." is the repository itself. */
export const WorkingDirectory = z
  .string()
  .trim()
  .max(1000)
  .refine((path) => !/^([/\\~]|[A-Za-z]:[/\\])/.test(path), "must be relative to the repository, such as apps/web")
  .refine((path) => !path.split(/[/\\]/).includes(".."), "must stay inside the repository")
  .refine((path) => !/\p{Cc}/u.test(path), "contains a control character")
  .overwrite(
    (path) =>
      path
        .split(/[/\\]/)
        .filter((part) => part !== "" && part !== ".")
        .join("/") || ".",
  );

export const After = Id.nullable().describe("Moves it behind this neighbour; null moves it to the front.");

export const Group = z.object({ id: Id, name: z.string() });
export type Group = z.infer<typeof Group>;

export const Project = z.object({
  id: Id,
  name: z.string(),
  environment: EnvironmentName.nullable().describe("The default for its new tasks."),
  directories: z.array(z.string()).describe("The first is the default. With none, tasks work in the repository."),
  group: Id.nullable(),
});
export type Project = z.infer<typeof Project>;

const projectFields = {
  name: Title,
  environment: EnvironmentName.nullable(),
  directories: z
    .array(WorkingDirectory)
    .max(limits.projectDirectories)
    .overwrite((directories) => [...new Set(directories)]),
  group: Id.nullable(),
};

export const NewProject = z.strictObject({
  name: projectFields.name,
  environment: projectFields.environment.default(null),
  directories: projectFields.directories.default([]),
  group: projectFields.group.default(null),
});
export type NewProject = z.infer<typeof NewProject>;

export const ProjectChange = z.strictObject({ ...projectFields, after: After }).partial();
export type ProjectChange = z.infer<typeof ProjectChange>;

export const GroupChange = z.strictObject({ name: Title, after: After }).partial();
export type GroupChange = z.infer<typeof GroupChange>;

/** A team's projects and groups, each in the order that people gave them. */
export const Outline = z.object({ projects: z.array(Project), groups: z.array(Group) });
export type Outline = z.infer<typeof Outline>;
