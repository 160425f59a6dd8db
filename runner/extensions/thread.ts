import type { DynamicToolSpec } from "../../protocol/codex/v2/DynamicToolSpec.ts";
import { merged, type Table, valueAt } from "../../protocol/config-values.ts";
import { type Outfit, type ServerOrder, TOOL_NAMESPACE } from "../../protocol/outfit.ts";
import { guest } from "../sandbox/description.ts";
import { NETWORK_VARIABLES } from "../sandbox/variables.ts";

// The part of an outfit that is given to each thread. Codex takes some of it from no file of the system's, and a
// server's variables must not be written to a disk.

function serverConfig(name: string, { transport, withheld, ...server }: ServerOrder): Table {
  const { startupSeconds, toolSeconds, enabledTools, disabledTools } = server;
  const way =
    transport.type === "http"
      ? { url: `http://127.0.0.1:${guest.serverPort}/${name}` }
      : {
          command: transport.command,
          args: transport.args,
          cwd: transport.cwd,
          env: transport.env,
          env_vars: NETWORK_VARIABLES,
        };
  return {
    ...way,
    enabled: withheld === undefined,
    startup_timeout_sec: startupSeconds,
    tool_timeout_sec: toolSeconds,
    enabled_tools: enabledTools,
    disabled_tools: disabledTools,
  };
}

const mapValues = <Value>(table: Record<string, Value>, map: (key: string, value: Value) => unknown): Table =>
  Object.fromEntries(Object.entries(table).map(([key, value]) => [key, map(key, value)]));

/** `own` is what the turn brings, and goes over the outfit. */
export function threadConfig({ servers, skillsOff, trustedHooks, memory }: Outfit, own: Table): Table {
  const switches = [skillsOff.map((name) => ({ name, enabled: false })), valueAt(own, ["skills", "config"]) ?? []];
  return merged({ mcp_servers: mapValues(servers, serverConfig) }, own, {
    features: { memories: Boolean(memory) },
    ...(memory && { memories: { version: "v2", use_memories: true, generate_memories: false } }),
    skills: { config: switches.flat() },
    hooks: { state: mapValues(trustedHooks, (_, hash) => ({ trusted_hash: hash })) },
  });
}

export function dynamicTools(tools: { name: string; description: string; inputSchema: object }[]): DynamicToolSpec[] {
  const functions = tools.map(({ name, description, inputSchema }) => ({
    type: "function",
    name,
    description,
    inputSchema,
  }));
  const namespace = { type: "namespace", name: TOOL_NAMESPACE, description: "The team's own tools.", tools: functions };
  return tools.length > 0 ? [namespace as DynamicToolSpec] : [];
}

/** Differs whenever a thread has to be loaded anew. Skills and renewed tokens reach one that is loaded. */
export function threadSignature({ bundles, servers, skillRoots: _, memory, ...rest }: Outfit): string {
  const plugins = Object.entries(bundles).filter(([folder]) => folder.startsWith("plugins/"));
  const lasting = mapValues(servers, (_name, server) => ({ ...server, authorisation: server.authorisation?.grant }));
  return JSON.stringify([rest, plugins, lasting, Boolean(memory)]);
}
