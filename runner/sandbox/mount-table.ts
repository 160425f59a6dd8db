import fs from "node:fs";

/** `root` is the directory of the file system that appears at `point`. */
export type MountEntry = { root: string; point: string; type: string; options: string[] };

/** What is mounted where for this process, leaving out what another mount at the same point covers. */
export function readMountTable(): MountEntry[] {
  const decode = (field = ""): string =>
    field.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
  const byPoint = new Map<string, MountEntry>();
  for (const line of fs.readFileSync("/proc/self/mountinfo", "utf8").trim().split("\n")) {
    const fields = line.split(" ");
    const [type = "", , options = ""] = fields.slice(fields.indexOf("-") + 1);
    const point = decode(fields[4]);
    byPoint.set(point, { root: decode(fields[3]), point, type, options: options.split(",") });
  }
  return [...byPoint.values()];
}
