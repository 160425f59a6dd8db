import type { ExtensionOf, NewExtensionInput, Transport } from "../../protocol/extensions.ts";

export type Pair = [name: string, value: string];

/** It has the fields of both transports, so that a change of mind loses nothing. */
export type ServerForm = {
  name: string;
  type: Transport["type"];
  command: string;
  args: string[];
  env: Pair[];
  cwd: string;
  url: string;
  headers: Pair[];
  startupSeconds: string;
  toolSeconds: string;
  enabledTools: string;
  disabledTools: string;
  /** An empty list of tools to allow and an empty argument can be stored, though the form has no way to say so. */
  stored: { allowsNoTool: boolean; args: string[] };
};

export type FormProps = { form: ServerForm; edit(change: Partial<ServerForm>): void };

export function formOf(server: ExtensionOf<"server"> | undefined): ServerForm {
  const stdio = server?.transport.type === "stdio" ? server.transport : undefined;
  const http = server?.transport.type === "http" ? server.transport : undefined;
  return {
    name: server?.name ?? "",
    type: server?.transport.type ?? "stdio",
    command: stdio?.command ?? "",
    args: stdio?.args ?? [],
    env: Object.entries(stdio?.env ?? {}),
    cwd: stdio?.cwd ?? "",
    url: http?.url ?? "",
    headers: Object.entries(http?.headers ?? {}),
    startupSeconds: String(server?.startupSeconds ?? ""),
    toolSeconds: String(server?.toolSeconds ?? ""),
    enabledTools: server?.enabledTools?.join("\n") ?? "",
    disabledTools: server?.disabledTools?.join("\n") ?? "",
    stored: { allowsNoTool: server?.enabledTools?.length === 0, args: stdio?.args ?? [] },
  };
}

const recordIn = (pairs: Pair[]): Record<string, string> =>
  Object.fromEntries(pairs.filter(([name, value]) => name || value).map(([name, value]) => [name.trim(), value]));

const secondsIn = (text: string): number | undefined => (text === "" ? undefined : Number(text));
const namesIn = (text: string): string[] | undefined => text.match(/[^\s,]+/g) ?? undefined;

export function serverIn(form: ServerForm): Extract<NewExtensionInput, { kind: "server" }> {
  const { name, type, command, url, stored } = form;
  const args = form.args.filter((argument, index) => argument !== "" || stored.args[index] === "");
  return {
    kind: "server",
    name,
    transport:
      type === "stdio"
        ? { type, command, args, env: recordIn(form.env), cwd: form.cwd.trim() || undefined }
        : { type, url, headers: recordIn(form.headers) },
    startupSeconds: secondsIn(form.startupSeconds),
    toolSeconds: secondsIn(form.toolSeconds),
    enabledTools: namesIn(form.enabledTools) ?? (stored.allowsNoTool ? [] : undefined),
    disabledTools: namesIn(form.disabledTools),
  };
}
