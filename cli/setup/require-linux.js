// The first step of `npm start`, so that nobody waits for an installation that cannot run.
import { fail } from "./bundled-node.js";

if (process.platform !== "linux") {
  const cures = [
    "With Docker Desktop, run Slipway in containers, from this folder:",
    "  docker compose --file runner/deploy/compose.yaml up --build",
    process.platform === "win32"
      ? "Or run `wsl --install`, then clone and start Slipway inside that Linux."
      : "Or clone and start Slipway in a Linux virtual machine.",
  ];
  fail(`Slipway's sandboxes need Linux, and this system is ${process.platform}.`, cures.join("\n"));
}
