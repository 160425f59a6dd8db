import type { Command } from "commander";
import type { Case, CaseChange } from "../../protocol/cases.ts";
import { problemOf } from "../../protocol/errors.ts";
import { confirm, confirmDeletion, YES_FLAG } from "../confirmation.ts";
import { type Connection, connect } from "../connection.ts";
import { caseTable, describeCase } from "../descriptions/cases.ts";
import { withPrompt } from "../exec/prompt.ts";
import { commitId, JSON_FLAG, type JsonFlag, notEmpty, repeatable, taskCommand } from "../flags.ts";
import { findNamed } from "../names.ts";
import { print, printJson, progress } from "../terminal.ts";
import { addCaseRunCommands, type CaseFlags, caseCommand } from "./case-runs.ts";

type ContentFlags = JsonFlag & Omit<CaseChange, "checks"> & { check?: string[] };

type Found = { edge: Connection; name: string; at: { team: string; environment: string; case: string } };

async function find(given: string, { env: environment }: CaseFlags): Promise<Found> {
  const edge = await connect();
  const address = { team: edge.team, environment };
  const { cases } = await edge.call("GET /teams/:team/environments/:environment/cases", address);
  const { id, name } = findNamed("case", cases, given, `case list --env ${environment}`);
  return { edge, name, at: { ...address, case: id } };
}

function show(saved: Case, { json }: JsonFlag): void {
  if (json) printJson(saved);
  else print(describeCase(saved));
}

const withGiven = (prompt: string | undefined, send: (prompt?: string) => Promise<Case>): Promise<Case> =>
  prompt === undefined ? send() : withPrompt(prompt, send);

async function save(task: string, flags: ContentFlags & { yes?: boolean }): Promise<void> {
  const edge = await connect();
  const saved = await withGiven(flags.prompt, async (prompt) => {
    const body = { name: flags.name, prompt, checks: flags.check };
    const send = (sharesPrompt: boolean): Promise<Case> =>
      edge.call("POST /teams/:team/tasks/:task/cases", { ...edge.at(task), body: { ...body, sharesPrompt } });
    try {
      return await send(false);
    } catch (error) {
      const { code, message: warning } = problemOf(error);
      if (code !== "confirmation_needed") throw error;
      const refusal = { declined: "Nothing was saved.", hint: "The task stays private." };
      if (flags.yes) progress(warning);
      else await confirm({ warning, question: () => `${warning} Save it?`, ...refusal });
      return send(true);
    }
  });
  show(saved, flags);
}

async function list({ env: environment, json }: CaseFlags): Promise<void> {
  const edge = await connect();
  const listed = await edge.call("GET /teams/:team/environments/:environment/cases", { team: edge.team, environment });
  if (json) printJson(listed);
  else if (listed.cases.length > 0) print(caseTable(listed.cases));
  else progress(`${environment} has no case. To save a task as one: slipway case save TASK`);
}

async function read(given: string, flags: CaseFlags): Promise<void> {
  const { edge, at } = await find(given, flags);
  show(await edge.call("GET /teams/:team/environments/:environment/cases/:case", at), flags);
}

async function update(given: string, flags: CaseFlags & ContentFlags): Promise<void> {
  const { edge, at } = await find(given, flags);
  const { name, check: checks, branch, commit, directory } = flags;
  const send = (prompt?: string): Promise<Case> => {
    const body = { name, prompt, checks, branch, commit, directory };
    return edge.call("PATCH /teams/:team/environments/:environment/cases/:case", { ...at, body });
  };
  show(await withGiven(flags.prompt, send), flags);
}

async function remove(given: string, flags: CaseFlags & { yes?: boolean }): Promise<void> {
  const { edge, name, at } = await find(given, flags);
  if (!flags.yes) await confirmDeletion("a case", () => `the case "${name}"`);
  await edge.call("DELETE /teams/:team/environments/:environment/cases/:case", at);
  print(`Deleted ${name}. Earlier runs keep their results.`);
}

function withContentFlags(command: Command): Command {
  return command
    .option("--name <name>", "the case's name", notEmpty)
    .option("--prompt <prompt>", "another prompt; - is standard input")
    .option("--check <command>", "judge it by these checks instead; repeatable", repeatable(notEmpty))
    .option(...JSON_FLAG);
}

export function addCaseCommands(program: Command): void {
  const cases = program.command("case").description("save tasks as regression cases, and run them again");
  const about = (name: string, description: string): Command =>
    caseCommand(cases, name, description).argument("<case>", "its name or id", notEmpty);
  withContentFlags(taskCommand(cases, "save"))
    .description("save a task's starting commit, first prompt and checks as a case")
    .option(YES_FLAG[0], "agree that a private task's prompt becomes the team's")
    .action(save);
  caseCommand(cases, "list", "list an environment's cases")
    .option(...JSON_FLAG)
    .action(list);
  about("show", "show one, with its prompt")
    .option(...JSON_FLAG)
    .action(read);
  withContentFlags(about("update", "change what the flags name"))
    .option("--branch <branch>", "the branch that has its commit", notEmpty)
    .option("--commit <commit>", "the commit to start from", commitId)
    .option("--directory <path>", "where Codex works, from the repository", notEmpty)
    .action(update);
  about("delete", "delete one")
    .option(...YES_FLAG)
    .action(remove);
  addCaseRunCommands(cases);
}
