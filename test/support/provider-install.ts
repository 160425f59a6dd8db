import { afterAll } from "vitest";
import { type Install, startInstall } from "./install.ts";
import { ScriptedProvider } from "./provider.ts";

/** For the top of a test file: an install whose provider also answers for memory, voice and images. */
export async function startProviderInstall(): Promise<{ install: Install; provider: ScriptedProvider }> {
  const install = await startInstall();
  const provider = await ScriptedProvider.connect(install);
  afterAll(async () => {
    await install.close();
    provider.close();
  });
  return { install, provider };
}
