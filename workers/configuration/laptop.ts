import { z } from "zod";
import { type Files, foldersWith, textIn, within } from "../../protocol/archives.ts";
import { isTable, type Table } from "../../protocol/config-values.ts";
import type { Import } from "../../protocol/configuration.ts";
import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import { NewExtension } from "../../protocol/extensions.ts";
import { readToml } from "../../protocol/toml.ts";
import { asUnixText } from "../../protocol/unix-text.ts";
import { CodexServer, inOwnTerms } from "../extensions/codex-servers.ts";
import type { FoundKeys } from "../extensions/keys.ts";
import { readSkill } from "../extensions/skills.ts";
import type { Draft } from "../extensions/store.ts";
import { parse } from "../http/input.ts";

// Reads a laptop's Codex home into Slipway's terms. Nothing here is stored.

export type Laptop = {
  config: Table;
  instructions: string;
  drafts: Draft[];
  leftOut: Import["leftOut"];
};

const HookGroups = z.array(
  z.object({
    matcher: z.string().optional(),
    hooks: z.array(z.object({ command: z.string().optional(), timeout: z.number().optional() })),
  }),
);

const SkillSwitches = z.array(
  z.object({ name: z.string().optional(), path: z.string().optional(), enabled: z.boolean() }),
);

const entriesOf = (value: unknown): [string, unknown][] => (isTable(value) ? Object.entries(value) : []);

export function readLaptop(files: Files, keys: FoundKeys): Laptop {
  const laptop: Laptop = { config: {}, instructions: "", drafts: [], leftOut: [] };
  const { drafts, leftOut } = laptop;
  const skills = foldersWith(files, "SKILL.md").filter((folder) => !folder.split("/").includes(".system"));
  const topmost = (name: string): string | undefined => {
    const folders = foldersWith(files, name).filter(
      (folder) => !skills.some((skill) => `${folder}/`.startsWith(`${skill}/`)),
    );
    const [folder] = folders.sort((one, other) => one.length - other.length);
    return folder === undefined ? undefined : textIn(within(files, folder), name);
  };
  const attempt = (part: string, read: () => void): void => {
    try {
      read();
    } catch (error) {
      leftOut.push({ part, reason: messageOf(error) });
    }
  };
  const take = (given: unknown): void => {
    const extension = parse(NewExtension, given);
    if (extension.kind !== "server" && extension.kind !== "hook" && extension.kind !== "skillSwitch") return;
    const { name, enabled, version: _, ...definition } = extension;
    if (definition.kind === "server") definition.transport = keys.takeFromTransport(name, definition.transport);
    if (definition.kind === "hook") definition.command = keys.takeFromText(definition.command, `the hook ${name}`);
    drafts.push({ name, enabled, definition });
  };

  const toml = topmost("config.toml");
  const agents = topmost("AGENTS.override.md") ?? topmost("AGENTS.md");
  if (toml === undefined && agents === undefined && skills.length === 0)
    throw new SlipwayError(
      "invalid_request",
      "There is no config.toml, AGENTS.md or SKILL.md in it.",
      "Choose the files in ~/.codex.",
    );
  const { mcp_servers: servers, hooks, skills: ofSkills, ...rest } = readToml(toml ?? "");
  const { config: switches = [], ...otherSkillKeys } = isTable(ofSkills) ? ofSkills : {};
  laptop.config = keys.takeFromTable({ ...rest, skills: otherSkillKeys });
  laptop.instructions = keys.takeFromText(asUnixText(agents ?? "").trim(), "AGENTS.md");

  for (const [name, server] of entriesOf(servers)) {
    attempt(`mcp_servers.${name}`, () => {
      const given = parse(CodexServer, server);
      take({ name, enabled: given.enabled, ...inOwnTerms(given) });
    });
    for (const [key] of entriesOf(server).filter(([each]) => !(each in CodexServer.shape)))
      leftOut.push({ part: `mcp_servers.${name}.${key}`, reason: "A server in Slipway has no such setting." });
  }
  for (const [event, groups] of entriesOf(hooks).filter(([name]) => name !== "state")) {
    attempt(`hooks.${event}`, () => {
      const all = parse(HookGroups, groups).flatMap(({ matcher, hooks }) =>
        hooks.map((hook) => ({ ...hook, matcher })),
      );
      for (const [index, { command, matcher, timeout }] of all.entries())
        take({ kind: "hook", name: `${event}-${index + 1}`, event, matcher, command, timeoutSeconds: timeout });
    });
  }
  for (const folder of skills)
    attempt(folder || "SKILL.md", () =>
      drafts.push(readSkill(keys.takeFromFiles(within(files, folder), folder), folder, { from: "archive" })),
    );
  attempt("skills.config", () => {
    for (const { name, path, enabled } of parse(SkillSwitches, switches)) {
      const skill =
        name ??
        path
          ?.replace(/[\\/]SKILL\.md$/, "")
          .split(/[\\/]/)
          .at(-1);
      const own = drafts.find((draft) => draft.definition.kind === "skill" && draft.name === skill);
      if (own) own.enabled = enabled;
      else take({ kind: "skillSwitch", name: skill, enabled });
    }
  });
  return laptop;
}
