import { z } from "zod";
import { Directory, FileContent, FileMatches, FilePath, FileVersion, SavedFile, Skills } from "../files.ts";
import { Port } from "../network.ts";
import { ServiceLog, ServiceState, Serving } from "../services.ts";
import { NewTerminal, Terminal } from "../terminals.ts";
import { Done, FileQuery, type RouteTable } from "./spec.ts";

const AtPath = z.object({ path: FilePath });

/** These wake a task that sleeps. */
export const sandboxRoutes = {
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
    rate: "busy",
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
  "GET /teams/:team/tasks/:task/services": {
    summary: "The task's services and open ports. This one does not wake it",
    permission: "read",
    response: Serving,
  },
  "GET /teams/:team/tasks/:task/services/:service/log": {
    summary: "A service's log",
    permission: "read",
    response: ServiceLog,
  },
  "POST /teams/:team/tasks/:task/services/:service/restart": {
    summary: "Start a service afresh",
    permission: "work",
    response: ServiceState,
  },
  "POST /teams/:team/tasks/:task/previews": {
    summary: "A link, for one use, that opens a port of the task in a browser",
    rate: "busy",
    permission: "read",
    body: z.strictObject({ port: Port, path: z.string().max(8000).startsWith("/").default("/") }),
    response: z.object({ url: z.string(), origin: z.string().describe("Where that leads.") }),
  },
} as const satisfies RouteTable;
