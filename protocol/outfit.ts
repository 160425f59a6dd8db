import type { Table } from "./config-values.ts";
import type { DefinitionOf, Transport } from "./extensions.ts";

/** Where a sandbox has its outfit. Codex looks there by itself. */
export const OUTFIT_DIRECTORY = "/etc/codex";
export const skillFolder = (name: string): string => `skills/${name}`;
/** Codex passes over a local marketplace that has a name which it keeps for its own, as OpenAI's public one does. */
export const idInCodex = (plugin: string): string => plugin.replace("@", "@slipway-");
/** Codex reads its cache of plugins as MARKETPLACE/PLUGIN/VERSION. */
export const pluginFolder = (plugin: string): string =>
  `plugins/${idInCodex(plugin).split("@").reverse().join("/")}/local`;

/** Codex's own name for the folder, to which its home has a link. */
export const MEMORY_FOLDER = "memories_v2";
export const MEMORY_NOTES_FOLDER = `${MEMORY_FOLDER}/rollout_summaries`;

/** No extension's name starts as its folder's does. */
export const IMAGE_SKILL = {
  name: "image-generation",
  description: "Make a picture from a description: an illustration, icon, photo, texture or mock-up.",
  folder: skillFolder("_image-generation"),
};

/** The namespace in which the model finds custom tools. */
export const TOOL_NAMESPACE = "custom";

/** An OAuth token, and what lets a runner ask for the next. */
export type Authorisation = { extension: string; grant: string; token: string };

/** Values are filled in, and network secrets are there as placeholders. */
export type ServerOrder = Omit<DefinitionOf<"server">, "kind" | "transport"> & {
  transport: Transport;
  /** An admin has added it, which opens its address like an allowed host. */
  isOpened: boolean;
  authorisation?: Authorisation | undefined;
  /** Why it is not to be started. */
  withheld?: string | undefined;
};

export type ToolOrder = Omit<DefinitionOf<"tool">, "kind"> & { id: string; name: string };

/** All the configuration and extensions that reach one task. */
export type Outfit = {
  config: Table;
  instructions: string;
  /** The archives to unpack, by their folder. */
  bundles: Record<string, string>;
  plugins: string[];
  skillRoots: string[];
  skillsOff: string[];
  servers: Record<string, ServerOrder>;
  tools: ToolOrder[];
  /** Hashes, by the hook's key. */
  trustedHooks: Record<string, string>;
  makesImages?: true | undefined;
  /** The summary of its owner's memory, if it uses that. Empty while there is nothing to remember. */
  memory?: string | undefined;
};

export const NO_OUTFIT: Outfit = {
  config: {},
  instructions: "",
  bundles: {},
  plugins: [],
  skillRoots: [],
  skillsOff: [],
  servers: {},
  tools: [],
  trustedHooks: {},
};
