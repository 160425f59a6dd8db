// The first step of `npm start`, so that nobody waits for an installation that cannot run.
import { fail } from "./bundled-node.js";

const cures = {
  win32: "Run `wsl --install`, then clone and start Slipway inside that Linux.",
  darwin: "Clone and start Slipway in a Linux virtual machine, such as Lima's: `brew install lima && limactl start`.",
};

if (process.platform !== "linux") {
  const cure = cures[process.platform] ?? "Clone and start Slipway in a Linux virtual machine.";
  fail(`Slipway's sandboxes need Linux, and this system is ${process.platform}.`, cure);
}
