import { stringify } from "smol-toml";
import { inCheckout } from "../../cli/checkout.ts";
import { managedConfiguration } from "../../runner/codex/configuration.ts";
import type { ScriptedModel } from "../../runner/scripted/server.ts";
import { newUserEnvironment } from "./command.ts";
import { MODEL_KEY } from "./install.ts";
import { scratchDirectory } from "./scratch.ts";

export const CODEX_BIN = inCheckout("node_modules/.bin/codex");

/** More keys for its config.toml, and files for its home directory. */
export type Home = { config?: object; files?: Record<string, string> };

/** The variables of a user of the pinned Codex without Slipway, configured as a task's is. */
export function plainCodexEnvironment(model: ScriptedModel, { config = {}, files = {} }: Home = {}): NodeJS.ProcessEnv {
  const configuration = stringify({
    ...managedConfiguration(),
    ...config,
    sandbox_mode: "danger-full-access",
    model_provider: "scripted",
    model_providers: {
      scripted: { name: "Scripted", base_url: model.url, wire_api: "responses", env_key: "MODEL_KEY" },
    },
  });
  return { ...newUserEnvironment(scratchDirectory({ ...files, ".codex/config.toml": configuration })), MODEL_KEY };
}
