import { z } from "zod";
import { ModelChoice } from "../../protocol/settings.ts";
import type { Workspace } from "../snapshots/workspace.ts";
import { Agent } from "./agent.ts";

const Listing = z.object({
  data: z.array(
    z.object({
      model: z.string(),
      displayName: z.string(),
      isDefault: z.boolean(),
      inputModalities: z.array(z.string()),
      defaultReasoningEffort: z.string(),
      supportedReasoningEfforts: z.array(z.object({ reasoningEffort: z.string() })),
    }),
  ),
});

/** Asks Codex which models it offers in a workspace. That also proves that Codex starts there. */
export async function listModels(workspace: Workspace): Promise<ModelChoice[]> {
  const agent = await Agent.launch(workspace);
  try {
    await agent.ready;
    const { data } = Listing.parse(await agent.appServer.call("model/list", { limit: 100 }));
    return data.slice(0, 100).map((model) =>
      ModelChoice.parse({
        id: model.model,
        name: model.displayName,
        isDefault: model.isDefault,
        efforts: model.supportedReasoningEfforts.map(({ reasoningEffort }) => reasoningEffort),
        defaultEffort: model.defaultReasoningEffort,
        takesAudio: model.inputModalities.includes("audio"),
      }),
    );
  } finally {
    await agent.appServer.kill();
  }
}
