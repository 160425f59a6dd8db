import path from "node:path";
import { parse, stringify } from "smol-toml";
import { inCheckout } from "../../../cli/checkout.ts";
import { codexConfiguration } from "../../../runner/codex/configuration.ts";
import { codexDirectory } from "../../../runner/paths.ts";
import type { ScriptedModel } from "../../../runner/scripted/server.ts";
import { newUserEnvironment } from "../../support/command.ts";
import { git, type Remote } from "../../support/git.ts";
import { MODEL_KEY } from "../../support/install.ts";
import { type Outcome, Program } from "../../support/processes.ts";
import { scratchDirectory } from "../../support/scratch.ts";

export type Launcher = "npm" | "binary";

const executables: Record<Launcher, string> = {
  npm: inCheckout("node_modules/.bin/codex"),
  binary: path.join(codexDirectory(), "bin/codex"),
};

/** The pinned Codex without Slipway, in a checkout that is ready. Its home lasts from run to run, as a user's does. */
export class CodexExec {
  readonly checkout: string;
  readonly #environment: NodeJS.ProcessEnv;

  constructor(remote: Remote, model: ScriptedModel) {
    this.checkout = remote.clone();
    // Refreshes the index, as a build does, so that Git does not reread the files on every run.
    git(this.checkout, "status");
    const configuration = stringify({
      ...parse(codexConfiguration()),
      sandbox_mode: "danger-full-access",
      model_provider: "scripted",
      model_providers: {
        scripted: { name: "Scripted", base_url: model.url, wire_api: "responses", env_key: "MODEL_KEY" },
      },
    });
    this.#environment = { ...newUserEnvironment(scratchDirectory({ ".codex/config.toml": configuration })), MODEL_KEY };
  }

  run(prompt: string, launcher: Launcher = "npm"): Promise<Outcome> {
    return this.#exec(launcher, prompt);
  }

  /** Follows up the newest thread. */
  resume(prompt: string): Promise<Outcome> {
    return this.#exec("npm", "resume", "--last", prompt);
  }

  #exec(launcher: Launcher, ...args: string[]): Promise<Outcome> {
    return new Program(executables[launcher], ["exec", ...args], { cwd: this.checkout, env: this.#environment })
      .outcome;
  }
}
