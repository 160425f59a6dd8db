import type { BuildReport } from "../../protocol/build-report.ts";
import type { Build } from "../../protocol/environments.ts";
import { ruleFor } from "../../protocol/hosts.ts";
import type { HostTraffic } from "../../protocol/network.ts";
import { ago, count, duration, indented, oneLine, table } from "../terminal.ts";
import { describeBase } from "./environments.ts";
import { describeCheck } from "./tasks.ts";

export function buildTable(builds: Build[], published: number | undefined): string {
  const rows = builds.map(({ number, status, checks, source, startedBy, base, snapshot, publishedAt, createdAt }) => [
    String(number),
    checks ? `${status}, checks ${checks}` : status,
    number === published
      ? "published"
      : status === "succeeded" && !snapshot
        ? "collected"
        : publishedAt
          ? "earlier"
          : "",
    source,
    base ? describeBase(base) : "",
    `${ago(createdAt)} by ${startedBy?.name ?? "Slipway"}`,
  ]);
  return table([["BUILD", "STATUS", "VERSION", "OF", "FROM", "STARTED"], ...rows]);
}

export function trafficTable(hosts: HostTraffic[]): string {
  const rows = hosts.map((row) => [
    ruleFor(row),
    count(row.requests),
    row.reason ? `${count(row.blocked)} (${row.reason})` : count(row.blocked),
    count(row.bytes),
    row.secrets.join(", "),
  ]);
  return table([["HOST", "REQUESTS", "BLOCKED", "BYTES", "SECRETS"], ...rows]);
}

export function describeReport({ runtimes, commands, checks, hosts, changedFiles, unfinished }: BuildReport): string {
  const ran = commands.map(({ line, exitCode, durationMs, command }) => [
    String(line),
    String(exitCode ?? "ended"),
    duration(durationMs),
    oneLine(command, 100),
  ]);
  const sections: [heading: string, body: string | false][] = [
    ["Unfinished", unfinished.join("\n")],
    ["Runtimes", runtimes.map(({ name, version }) => `${name} ${version}`).join(", ")],
    ["Commands", ran.length > 0 && table([["LINE", "EXIT", "TOOK", "COMMAND"], ...ran])],
    ["Checks", checks.map((check) => describeCheck(check)).join("\n")],
    ["Hosts", hosts.length > 0 && trafficTable(hosts)],
    ["Tracked files that setup changed", changedFiles.join("\n")],
  ];
  return sections.flatMap(([heading, body]) => (body ? `${heading}\n${indented(body)}` : [])).join("\n\n");
}
