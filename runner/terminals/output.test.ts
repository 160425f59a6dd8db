import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { Channel } from "../../protocol/channel.ts";
import { limits } from "../../protocol/limits.ts";
import { TerminalOutput } from "./output.ts";

test("a program that would outrun the replay waits for its first viewer", async () => {
  const output = new TerminalOutput();
  const printed = output.print(new Uint8Array(limits.terminalReplayBytes / 2)).then(() => "printed");
  expect(await Promise.race([printed, sleep(200, "held")])).toBe("held");
  output.attach(new Channel(() => {}));
  expect(await printed).toBe("printed");
});
