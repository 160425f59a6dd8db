import { type Command, Option } from "commander";
import { confirm, YES_FLAG } from "../confirmation.ts";
import { connect } from "../connection.ts";
import { describeImport } from "../descriptions/configuration.ts";
import { absolutePath, assignment, hostPattern, JSON_FLAG, type JsonFlag, repeatable } from "../flags.ts";
import { describeScope, requireScope, type ScopeFlags, withScope } from "../scope.ts";
import { breakSilence, print, printJson, progress } from "../terminal.ts";

type ImportFlags = ScopeFlags & JsonFlag & { host?: string[]; preview?: boolean; yes?: boolean };

function keyAndHost(text: string): string {
  const [name, host] = assignment(text);
  return `${name}=${hostPattern(host)}`;
}

async function importLaptop(directory: string | undefined, flags: ImportFlags): Promise<void> {
  const place = requireScope(flags);
  const bytes = (await import("../configuration/laptop.ts")).packLaptop(directory);
  const edge = await connect();
  async function send(isPreview: boolean) {
    using _ = breakSilence("Codex is still trying the keys");
    const query = { ...place, preview: String(isPreview), hosts: flags.host?.join(",") };
    return await edge.call("POST /teams/:team/configuration/imports", { team: edge.team, query, bytes });
  }

  const isAgreed = Boolean(flags.yes && !flags.preview);
  let outcome = await send(!isAgreed);
  const asks = !flags.yes && !flags.preview;
  const description = describeImport(outcome) || "All of it is there already.";
  if (!flags.json) print(description);
  else if (asks) progress(description);
  if (asks) {
    await confirm({
      warning: "Nothing has been imported yet.",
      question: () => `Import this for ${describeScope(place)}?`,
      declined: "Nothing was imported.",
      hint: "Answer y to import it.",
    });
    outcome = await send(false);
  }
  if (flags.json) printJson(outcome);
  else if (!flags.preview) print(`\nImported for ${describeScope(place)}.`);
}

export function addImportCommand(config: Command): void {
  withScope(config.command("import"))
    .description("import a laptop's config.toml, AGENTS.md and skills; keys in them go to the vault")
    .argument("[directory]", "Codex's home; by default $CODEX_HOME or ~/.codex, with ~/.agents/skills", absolutePath)
    .option("--host <name=host>", "where a key that was found may be sent (repeatable)", repeatable(keyAndHost))
    .addOption(new Option("--preview", "only show what would be imported").conflicts("yes"))
    .option(...YES_FLAG)
    .option(...JSON_FLAG)
    .action(importLaptop);
}
