import { z } from "zod";
import { Account, Installation, SignInLink } from "./accounts.ts";
import { GoalChange, NewGoal } from "./activity.ts";
import { ChangedFile } from "./changes.ts";
import { Build, DraftChange, Environment, EnvironmentName, EnvironmentSpec } from "./environments.ts";
import { Directory, FileContent, FileMatches, FilePath, FileVersion, SavedFile, Skills } from "./files.ts";
import { Enrolment, Runner } from "./fleet.ts";
import { Inbox, InboxMark } from "./inbox.ts";
import { Entry, EntryContent } from "./journal.ts";
import { limits } from "./limits.ts";
import { Attachment, FileName, NewMessage, Prompt } from "./messages.ts";
import { ConnectionTest, LocalCodex, ModelConnection, ModelConnectionInput } from "./models.ts";
import { Group, GroupChange, NewProject, Outline, Project, ProjectChange } from "./projects.ts";
import { NewSubscription, PushKey } from "./push.ts";
import { Answer, RequestRecord } from "./requests.ts";
import { SearchPage } from "./search.ts";
import { ModelChoice } from "./settings.ts";
import { NewTask, Task, TaskChange, TaskDetail, TaskFilter, TaskPage } from "./tasks.ts";
import { NewTerminal, Terminal } from "./terminals.ts";
import { Count, Id, Title } from "./values.ts";

/** Who may call a route. The last four are rights within the team that the path names. */
export type Permission = "public" | "installer" | "runner" | "signedIn" | "read" | "work" | "manage" | "operate";

export type RouteSpec = {
  summary: string;
  permission: Permission;
  query?: z.ZodObject;
  body?: z.ZodType;
  /** Takes an `Idempotency-Key` header. */
  idempotent?: true;
  response: z.ZodType | "bytes" | "socket";
};

const Done = z.object({});
const Whole = z.coerce.number<number>().int().positive();
const DiffScope = z.object({ turn: Whole.optional().describe("One turn. The default is the whole task.") });
const Before = z.object({ before: Whole.optional().describe("A position. The default is the journal's end.") });
const Entries = z.object({ entries: z.array(Entry) });
/** A command to a task answers with the task as it then is. */
const command = { permission: "work", idempotent: true, response: Task } as const;
const Cursor = z
  .string()
  .regex(/^[A-Za-z0-9]+-[a-z0-9]+$/, "is not a cursor")
  .optional();
const AtPath = z.object({ path: FilePath });
const FileQuery = z.object({ query: z.string().max(limits.searchCharacters) });
const Lease = z.object({ epoch: Whole });

/** Every route under /api/v1. The Worker's router, the OpenAPI document and the client all come from this table. */
export const routes = {
  "GET /openapi.json": { summary: "This document", permission: "public", response: z.looseObject({}) },
  "POST /installation": {
    summary: "Create the owner and the first team, once, and give their tokens",
    permission: "installer",
    body: z.strictObject({
      ownerName: z.string().min(1).max(100),
      model: ModelConnectionInput.optional().describe("Saved only when the team is created."),
    }),
    response: Installation,
  },

  "POST /sign-in-links": {
    summary: "Make a one-time sign-in link for the caller",
    permission: "signedIn",
    response: SignInLink,
  },
  "POST /session": {
    summary: "Exchange a link's code for a cookie",
    permission: "public",
    body: z.strictObject({ code: z.string().max(200) }),
    response: Done,
  },
  "DELETE /session": { summary: "Sign out", permission: "signedIn", response: Done },
  "GET /account": { summary: "The caller and their teams", permission: "signedIn", response: Account },

  "GET /push/key": { summary: "The deployment's public key for Web Push", permission: "signedIn", response: PushKey },
  "PUT /push/subscription": {
    summary: "Send the caller's alerts to this browser, for as long as its session lasts",
    permission: "signedIn",
    body: NewSubscription,
    response: Done,
  },
  "DELETE /push/subscription": {
    summary: "Send no more alerts to this browser",
    permission: "signedIn",
    response: Done,
  },
  "POST /push/test": { summary: "Send a test alert to this browser", permission: "signedIn", response: Done },

  "GET /teams/:team/socket": { summary: "Follow the task list", permission: "read", response: "socket" },
  "GET /teams/:team/runners": {
    summary: "List runners",
    permission: "read",
    response: z.object({ runners: z.array(Runner) }),
  },

  "GET /teams/:team/model": {
    summary: "The model connection",
    permission: "read",
    response: z.object({ connection: ModelConnection.nullable() }),
  },
  "PUT /teams/:team/model": {
    summary: "Save the model connection",
    permission: "manage",
    body: ModelConnectionInput,
    response: ModelConnection,
  },
  "POST /teams/:team/model/test": {
    summary: "Try a connection from a runner: the one given, or else the saved one",
    permission: "manage",
    body: z.strictObject({ connection: ModelConnectionInput.optional() }),
    response: ConnectionTest,
  },
  "GET /teams/:team/model/local": {
    summary: "Describe the connection in the operator's ~/.codex",
    permission: "operate",
    response: LocalCodex,
  },
  "POST /teams/:team/model/local": {
    summary: "Save that connection as the team's",
    permission: "operate",
    response: ModelConnection,
  },

  "GET /teams/:team/environments": {
    summary: "List environments",
    permission: "read",
    response: z.object({ environments: z.array(Environment) }),
  },
  "POST /teams/:team/environments": {
    summary: "Create an environment with its first draft",
    permission: "manage",
    body: z.strictObject({ name: EnvironmentName, draft: EnvironmentSpec }),
    response: Environment,
  },
  "GET /teams/:team/environments/:environment": {
    summary: "One environment",
    permission: "read",
    response: Environment,
  },
  "PATCH /teams/:team/environments/:environment": {
    summary: "Replace the named parts of the draft",
    permission: "manage",
    body: DraftChange,
    response: Environment,
  },
  "POST /teams/:team/environments/:environment/publish": {
    summary: "Publish the newest build",
    permission: "manage",
    response: Environment,
  },
  "POST /teams/:team/environments/:environment/builds": {
    summary: "Build the draft",
    permission: "manage",
    idempotent: true,
    response: Build,
  },
  "GET /teams/:team/environments/:environment/builds": {
    summary: "The 50 newest builds",
    permission: "read",
    response: z.object({ builds: z.array(Build) }),
  },
  "GET /teams/:team/environments/:environment/files/search": {
    summary: "Find files of the published environment by a fuzzy match",
    permission: "read",
    query: FileQuery,
    response: FileMatches,
  },
  "GET /teams/:team/environments/:environment/skills": {
    summary: "The skills that a new task would have",
    permission: "read",
    response: Skills,
  },
  "GET /teams/:team/builds/:build/entries": {
    summary: "A page of a build's log",
    permission: "read",
    query: Before,
    response: Entries,
  },
  "GET /teams/:team/builds/:build/socket": { summary: "Follow a build", permission: "read", response: "socket" },

  "GET /teams/:team/projects": { summary: "List projects and groups", permission: "read", response: Outline },
  "POST /teams/:team/projects": {
    summary: "Create a project",
    permission: "work",
    idempotent: true,
    body: NewProject,
    response: Project,
  },
  "PATCH /teams/:team/projects/:project": {
    summary: "Change or move a project",
    permission: "work",
    body: ProjectChange,
    response: Project,
  },
  "DELETE /teams/:team/projects/:project": {
    summary: "Delete a project; its tasks stay, outside any",
    permission: "work",
    response: Done,
  },
  "POST /teams/:team/groups": {
    summary: "Create a group",
    permission: "work",
    idempotent: true,
    body: z.strictObject({ name: Title }),
    response: Group,
  },
  "PATCH /teams/:team/groups/:group": {
    summary: "Rename or move a group",
    permission: "work",
    body: GroupChange,
    response: Group,
  },
  "DELETE /teams/:team/groups/:group": {
    summary: "Delete a group; its projects and tasks stay, outside any",
    permission: "work",
    response: Done,
  },

  "GET /teams/:team/inbox": {
    summary: "The tasks that need the caller, of those that they started or wrote to",
    permission: "read",
    query: z.object({ offset: z.coerce.number<number>().int().min(0).default(0), limit: Whole.max(500).default(50) }),
    response: Inbox,
  },
  "PUT /teams/:team/inbox": {
    summary: "Mark all of the caller's inbox",
    permission: "read",
    body: InboxMark,
    response: Done,
  },
  "PUT /teams/:team/inbox/:task": {
    summary: "Mark one task in the caller's inbox",
    permission: "read",
    body: InboxMark,
    response: Done,
  },
  "GET /teams/:team/search": {
    summary: "Find titles and messages that hold every word, or every quoted phrase, as a piece of their text",
    permission: "read",
    query: z.object({
      query: z.string().trim().min(1, "is empty").max(limits.searchCharacters),
      task: Id.optional().describe("Only in this task."),
      cursor: z
        .string()
        .regex(/^(title|message)-\d{1,15}$/, "is not a cursor")
        .optional(),
      limit: Whole.max(100).default(20),
    }),
    response: SearchPage,
  },

  "GET /teams/:team/tasks": {
    summary: "List tasks",
    permission: "read",
    query: TaskFilter.extend({ cursor: Cursor, limit: Whole.max(500).default(50) }),
    response: TaskPage,
  },
  "POST /teams/:team/tasks": {
    summary: "Start a task",
    permission: "work",
    idempotent: true,
    body: NewTask,
    response: Task,
  },
  "GET /teams/:team/tasks/:task": { summary: "A task and its turns", permission: "read", response: TaskDetail },
  "PATCH /teams/:team/tasks/:task": {
    summary: "Rename, move, archive or restore a task, or change its settings",
    ...command,
    body: TaskChange,
  },
  "DELETE /teams/:team/tasks/:task": {
    summary: "Delete a task for good, with its files",
    permission: "work",
    response: Done,
  },
  "GET /teams/:team/tasks/:task/models": {
    summary: "The models that the task can use",
    permission: "read",
    response: z.object({ models: z.array(ModelChoice) }),
  },
  "POST /teams/:team/tasks/:task/messages": {
    summary: "Send a message: as a new turn, into the running one, or to the queue",
    permission: "work",
    idempotent: true,
    body: NewMessage,
    response: z.object({
      message: Id,
      turn: Count.nullable().describe("The turn that it started; null if it went to the queue."),
    }),
  },
  "PATCH /teams/:team/tasks/:task/queue/:message": {
    summary: "Edit or move a queued message",
    ...command,
    body: z.strictObject({
      prompt: Prompt.optional(),
      position: Whole.optional().describe("Its new place in the queue, from 1."),
    }),
  },
  "DELETE /teams/:team/tasks/:task/queue/:message": { summary: "Delete a queued message", ...command },
  "POST /teams/:team/tasks/:task/queue/:message/send": { summary: "Send a queued message now", ...command },
  "PUT /teams/:team/tasks/:task/queue": {
    summary: "Pause or resume the queue",
    ...command,
    body: z.strictObject({ paused: z.boolean() }),
  },
  "POST /teams/:team/tasks/:task/stop": {
    summary: "Stop the running turn, or call off the resumption after a limit",
    ...command,
  },
  "POST /teams/:team/tasks/:task/continue": {
    summary: "Go on after a turn that failed or was interrupted; the queue and the goal go on too",
    ...command,
  },
  "POST /teams/:team/tasks/:task/compact": { summary: "Compact the thread, as a turn", ...command },
  "POST /teams/:team/tasks/:task/plan/accept": { summary: "Leave plan mode and implement the plan", ...command },
  "PUT /teams/:team/tasks/:task/goal": { summary: "Set a new goal and start on it", ...command, body: NewGoal },
  "PATCH /teams/:team/tasks/:task/goal": {
    summary: "Pause or resume the goal, or change its budget",
    ...command,
    body: GoalChange,
  },
  "DELETE /teams/:team/tasks/:task/goal": { summary: "Clear the goal", ...command },
  "DELETE /teams/:team/tasks/:task/background-terminals/:terminal": {
    summary: "Stop a background terminal",
    ...command,
  },
  "GET /teams/:team/tasks/:task/requests": {
    summary: "All that Codex has asked, and who decided what",
    permission: "read",
    response: z.object({ requests: z.array(RequestRecord.extend({ turn: Count })) }),
  },
  "POST /teams/:team/tasks/:task/requests/:request/answer": {
    summary: "Answer a request; the first answer wins",
    ...command,
    body: Answer,
  },
  "POST /teams/:team/tasks/:task/forks": {
    summary: "Make a new, idle task with the conversation and the files as of a turn's end",
    ...command,
    body: z.strictObject({
      turn: z.number().int().positive().optional().describe("The default is the newest that has ended."),
    }),
  },
  "POST /teams/:team/uploads": {
    summary: "Store the request's bytes, to attach to one message",
    permission: "work",
    query: z.object({ name: FileName }),
    response: Attachment,
  },
  "GET /teams/:team/tasks/:task/attachments/:attachment": {
    summary: "An attachment's bytes",
    permission: "read",
    response: "bytes",
  },
  "GET /teams/:team/tasks/:task/entries": {
    summary: "A page of the conversation",
    permission: "read",
    query: Before,
    response: Entries,
  },
  "GET /teams/:team/tasks/:task/entries/:position": {
    summary: "One entry, uncut",
    permission: "read",
    response: EntryContent,
  },
  "GET /teams/:team/tasks/:task/socket": { summary: "Follow a task", permission: "read", response: "socket" },
  "GET /teams/:team/tasks/:task/changes": {
    summary: "The changed files",
    permission: "read",
    query: DiffScope,
    response: z.object({ files: z.array(ChangedFile) }),
  },
  "GET /teams/:team/tasks/:task/diff": {
    summary: "A patch that git apply takes",
    permission: "read",
    query: DiffScope.extend({ path: z.string().optional().describe("One file's part alone.") }),
    response: "bytes",
  },

  "GET /teams/:team/tasks/:task/transcript": {
    summary: "The whole conversation, as Markdown",
    permission: "read",
    response: "bytes",
  },

  // These wake a task that sleeps.
  "GET /teams/:team/tasks/:task/skills": { summary: "The task's skills", permission: "read", response: Skills },
  "GET /teams/:team/tasks/:task/files": {
    summary: "List a directory",
    permission: "read",
    query: z.object({ path: FilePath.default("") }),
    response: Directory,
  },
  "GET /teams/:team/tasks/:task/files/search": {
    summary: "Find files by a fuzzy match",
    permission: "read",
    query: FileQuery,
    response: FileMatches,
  },
  "GET /teams/:team/tasks/:task/files/text": {
    summary: "A file's text and version, or why it has none",
    permission: "read",
    query: AtPath,
    response: FileContent,
  },
  "GET /teams/:team/tasks/:task/files/content": {
    summary: "A file's bytes",
    permission: "read",
    query: AtPath,
    response: "bytes",
  },
  "PUT /teams/:team/tasks/:task/files/content": {
    summary: "Save the request's bytes as a file: a new one, or over the version that is named",
    permission: "work",
    query: AtPath.extend({ version: FileVersion.optional() }),
    response: SavedFile,
  },
  "POST /teams/:team/tasks/:task/files/directories": {
    summary: "Create a directory, and those above it",
    permission: "work",
    body: z.strictObject({ path: FilePath }),
    response: Done,
  },
  "POST /teams/:team/tasks/:task/files/copies": {
    summary: "Copy a file or a directory to a new path",
    permission: "work",
    body: z.strictObject({ from: FilePath, to: FilePath }),
    response: Done,
  },
  "DELETE /teams/:team/tasks/:task/files": {
    summary: "Delete a file, or a directory with all in it",
    permission: "work",
    query: AtPath,
    response: Done,
  },
  "GET /teams/:team/tasks/:task/files/socket": {
    summary: "A channel that tells of changes in directories",
    permission: "read",
    response: "socket",
  },
  "POST /teams/:team/tasks/:task/terminals": {
    summary: "Start a terminal",
    permission: "work",
    idempotent: true,
    body: NewTerminal,
    response: Terminal,
  },
  "GET /teams/:team/tasks/:task/terminals/:terminal/socket": {
    summary: "A channel to a terminal",
    permission: "work",
    response: "socket",
  },
  "POST /teams/:team/tasks/:task/terminals/:terminal/stop": {
    summary: "End a terminal's processes, and keep its output",
    permission: "work",
    response: Terminal,
  },
  "DELETE /teams/:team/tasks/:task/terminals/:terminal": {
    summary: "End a terminal's processes, and drop its output",
    permission: "work",
    response: Done,
  },

  "POST /runners": {
    summary: "Enrol a runner",
    permission: "public",
    body: z.strictObject({ token: z.string().max(200), name: z.string().min(1).max(100) }),
    response: Enrolment,
  },
  "GET /runner/socket": { summary: "A runner's control socket", permission: "runner", response: "socket" },
  "GET /runner/work/:kind/:id/socket": {
    summary: "A runner's link to a task or build",
    permission: "runner",
    query: Lease,
    response: "socket",
  },
  "GET /runner/tasks/:task/blobs/:blob": {
    summary: "Bytes that are stored for a task",
    permission: "runner",
    query: Lease,
    response: "bytes",
  },
  "PUT /runner/tasks/:task/blobs/:blob": {
    summary: "Store the request's bytes for a task",
    permission: "runner",
    query: Lease,
    response: Done,
  },
} as const satisfies Record<string, RouteSpec>;

export type Routes = typeof routes;
export type RouteName = keyof Routes;

type ParameterNames<Path> = Path extends `${string}/:${infer Rest}`
  ? Rest extends `${infer Name}/${infer Tail}`
    ? Name | ParameterNames<`/${Tail}`>
    : Rest
  : never;

export type ParamsOf<Name extends RouteName> = Record<ParameterNames<Name>, string>;

export type ResponseOf<Name extends RouteName> = Routes[Name]["response"] extends z.ZodType
  ? z.output<Routes[Name]["response"]>
  : Response;
