import type { Command } from "commander";
import { confirm, YES_FLAG } from "../confirmation.ts";
import { connect } from "../connection.ts";
import { JSON_FLAG, type JsonFlag, notEmpty } from "../flags.ts";
import { readSecrets } from "../secret-input.ts";
import { ago, print, printJson, table } from "../terminal.ts";

async function show({ json }: JsonFlag): Promise<void> {
  const edge = await connect();
  const read = await edge.call("GET /teams/:team/linear", { team: edge.team });
  if (json) return printJson(read);
  const { connection, url } = read;
  const state = connection ? `${connection.workspace}, as @${connection.app}, ${ago(connection.createdAt)}` : "no";
  print(
    table([
      ["Connected", state],
      ["Webhook URL", url],
    ]),
  );
}

async function connectLinear(clientId: string, { apiUrl }: { apiUrl?: string }): Promise<void> {
  const edge = await connect();
  const [clientSecret = "", webhookSecret = ""] = await readSecrets(
    ["Client secret", "Webhook signing secret"],
    "Give the client secret and the webhook's signing secret on standard input, a line each.",
  );
  const body = { clientId, clientSecret, webhookSecret, apiUrl };
  const { workspace, app } = await edge.call("PUT /teams/:team/linear", { team: edge.team, body });
  print(`Connected ${workspace} as @${app}. To answer there: slipway automation add NAME --env NAME --linear`);
}

async function disconnect({ yes }: { yes?: boolean }): Promise<void> {
  const edge = await connect();
  const warning = "Nothing in Linear can then start a task.";
  if (!yes)
    await confirm({
      warning,
      question: () => `${warning} Disconnect it?`,
      declined: "It is still connected.",
      hint: "Answer y to disconnect it.",
    });
  await edge.call("DELETE /teams/:team/linear", { team: edge.team });
  print("Linear is disconnected.");
}

export function addLinearCommands(program: Command): void {
  const linear = program.command("linear").description("the team's connection to Linear");
  linear
    .command("show")
    .description("show the connection, and the URL for the app's webhook")
    .option(...JSON_FLAG)
    .action(show);
  linear
    .command("connect")
    .description("connect a Linear app, with its two secrets on standard input")
    .argument("<client-id>", "the app's client id", notEmpty)
    .option("--api-url <url>", "the default is https://api.linear.app", notEmpty)
    .action(connectLinear);
  linear
    .command("disconnect")
    .description("remove the connection")
    .option(...YES_FLAG)
    .action(disconnect);
}
