import { randomInt } from "node:crypto";
import fs from "node:fs";
import { parseArgs } from "node:util";
import { Launcher } from "../../protocol/layers.ts";
import { describeMachine, lackForContainers } from "../bench/machine.ts";
import { runFaults } from "./run.ts";
import { countFaults, countWork } from "./summary.ts";

const { values } = parseArgs({
  options: {
    count: { type: "string", default: "100" },
    seed: { type: "string", default: String(randomInt(1_000_000)) },
    launcher: { type: "string", default: "embedded" },
    /** A file for every fault and every task's journal, to look into a failure. */
    record: { type: "string" },
  },
});
const { seed, record } = values;
const count = Number(values.count);
if (!Number.isInteger(count) || count < 1) {
  console.error(`--count must be a whole number from 1, not "${values.count}".`);
  process.exit(2);
}
const launcher = Launcher.safeParse(values.launcher).data;
if (!launcher) {
  console.error(`--launcher must be ${Launcher.options.join(" or ")}, not "${values.launcher}".`);
  process.exit(2);
}
const lack = launcher === "container" && lackForContainers();
if (lack) {
  console.error(`--launcher container ${lack}`);
  process.exit(2);
}
// The install and the runners end with this process, and leaving this way also removes their directories.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

function table(heading: string, counts: Record<string, number>): string {
  const rows = Object.entries(counts).map(([name, number]) => `| ${name} | ${number} |`);
  return [`| ${heading} | Count |`, "|---|---:|", ...rows].join("\n");
}

const machine = describeMachine();
const seconds = (): string => (performance.now() / 1000).toFixed(0);
console.error(`Injecting ${count} faults with seed ${seed}.`);
const result = await runFaults({
  count,
  seed,
  launcher,
  log: (line) => console.error(`${seconds().padStart(4)} s  ${line}`),
});
if (record) fs.writeFileSync(record, JSON.stringify(result));

const { broken, struck } = result;
const verdict = broken.length === 0 ? "Every promise held." : `Broken:\n${broken.join("\n")}`;
const heading = `${struck.length} faults with seed ${seed} and the ${launcher} launcher in ${seconds()} s. ${machine}`;
const report = [heading, table("Fault", countFaults(result)), table("Work", countWork(result)), verdict];
process.stdout.write(`\n${report.join("\n\n")}\n`, () => process.exit(broken.length === 0 ? 0 : 1));
