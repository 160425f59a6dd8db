import { expect, test } from "vitest";
import { readToml } from "../../protocol/toml.ts";
import { rebased } from "./rebase.ts";

test("what two people added at the same place is all kept, and each key in its own table", () => {
  const { toml, instructions } = rebased(
    { toml: 'model = "a"\n\n', instructions: "Ours." },
    { toml: 'model = "a"\n\nsandbox_mode = "read-only"\n', instructions: "Ours.\nMine." },
    { toml: 'model = "a"\n[features]\ngoals = true\n\n', instructions: "Ours.\nTheirs." },
  );
  expect(readToml(toml)).toEqual({ model: "a", sandbox_mode: "read-only", features: { goals: true } });
  expect(instructions).toBe("Ours.\nTheirs.\nMine.");
});
