import { SlipwayError } from "../../protocol/errors.ts";
import type { ModelConnection, ModelConnectionInput } from "../../protocol/models.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";

export function describeConnection({ baseUrl, model }: Pick<ModelConnection, "baseUrl" | "model">): string {
  return t("{model} at {url}", { model: model ?? t("Codex's default model"), url: baseUrl });
}

/** Tries the given connection, or else the saved one, and throws what is wrong with it. */
export async function testConnection(team: string, connection?: ModelConnectionInput): Promise<void> {
  const { problem } = await client.call("POST /teams/:team/model/test", { team, body: { connection } });
  if (problem) throw SlipwayError.from(problem);
}
