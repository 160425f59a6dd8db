import type { Question } from "../../protocol/fleet.ts";
import type { Bindings } from "../bindings.ts";
import { poolObject } from "../objects/names.ts";
import { unwrap } from "../objects/outcome.ts";

/** Puts a question to one of the team's runners, or to the one that is named. The caller parses the answer. */
export async function askRunner(env: Bindings, team: string, question: Question, runner?: string): Promise<unknown> {
  return JSON.parse(unwrap(await poolObject(env, team).ask(question, runner)));
}
