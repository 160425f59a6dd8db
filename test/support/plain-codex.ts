import { stringify } from "smol-toml";
import { inCheckout } from "../../cli/checkout.ts";
import { managedConfiguration } from "../../runner/codex/configuration.ts";
import type { ScriptedModel } from "../../runner/scripted/server.ts";
import { newUserEnvironment } from "./command.ts";
import { MODEL_KEY } from "./install.ts";
import { scratchDirectory } from "./scratch.ts";

export const CODEX_BIN = inCheckout("node_modules/.bin/codex");

/** The variables of a user of the pinned Codex without Slipway, configured as a task's is. */
export function plainCodexEnvironment(model: ScriptedModel): NodeJS.ProcessEnv {
  const configuration = stringify({
    ...managedConfiguration(),
    sandbox_mode: "danger-full-access",
    model_provider: "scripted",
    model_providers: {
      scripted: { name: "Scripted", base_url: model.url, wire_api: "responses", env_key: "MODEL_KEY" },
    },
  });
  return { ...newUserEnvironment(scratchDirectory({ ".codex/config.toml": configuration })), MODEL_KEY };
}
