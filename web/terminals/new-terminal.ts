import type { Input } from "../../protocol/client.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { Terminal } from "../../protocol/terminals.ts";
import { t } from "../language/text.ts";

export type TerminalWish = Input<"POST /teams/:team/tasks/:task/terminals">["body"];

/** The dialog's fields, as they were typed. */
export type TerminalForm = {
  directory: string;
  command: string;
  variables: string;
  minutes: string;
  sandbox: Terminal["sandbox"];
};

function variablesOf(lines: string): Record<string, string> {
  const filled = lines.split("\n").filter((line) => line.trim() !== "");
  const pairs = filled.map((line) => {
    const equals = line.indexOf("=");
    if (equals > 0) return [line.slice(0, equals).trim(), line.slice(equals + 1)];
    throw new SlipwayError("invalid_request", t("“{line}” is not a variable.", { line }), t("Write it as NAME=value."));
  });
  return Object.fromEntries(pairs);
}

function secondsOf(minutes: string): number | undefined {
  if (minutes.trim() === "") return undefined;
  const seconds = Math.round(Number(minutes) * 60);
  if (seconds >= 1 && seconds <= limits.longestTurnSeconds) return seconds;
  const most = limits.longestTurnSeconds / 60;
  const message = t("The time limit must be a number of minutes, above 0 and at most {most}.", { most });
  throw new SlipwayError("invalid_request", message, t("Correct it, or leave it empty for no limit."));
}

export function wishOf({ directory, command, variables, minutes, sandbox }: TerminalForm): TerminalWish {
  return {
    directory: directory.trim() || undefined,
    command: command.trim() || undefined,
    variables: variablesOf(variables),
    seconds: secondsOf(minutes),
    sandbox,
  };
}
