import { CircleDot } from "lucide-react";
import type { ReactNode } from "react";
import type { BuildReport as Report } from "../../protocol/build-report.ts";
import type { Build } from "../../protocol/environments.ts";
import { CheckRow } from "../conversation/check-row.tsx";
import { t } from "../language/text.ts";
import { HostList } from "../network/host-list.tsx";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { ErrorNote } from "../ui/problem.tsx";
import { duration } from "../ui/quantities.ts";
import { Badge, StatusIcon } from "../ui/status.tsx";

function Topic({ title, rows, children }: { title: string; rows: unknown[]; children: ReactNode }): ReactNode {
  if (rows.length === 0) return null;
  return (
    <div className="flex flex-col gap-1.5">
      <h3 className="text-xs font-medium text-soft">{title}</h3>
      {children}
    </div>
  );
}

function Commands({ commands }: Pick<Report, "commands">): ReactNode {
  return (
    <ol className="card divide-y">
      {commands.map(({ line, command, exitCode, durationMs }) => (
        <li key={line} className="flex items-start gap-2 px-3 py-1.5 text-xs">
          <StatusIcon
            tone={exitCode === 0 ? "good" : exitCode === null ? "stopped" : "bad"}
            label={t("Line {line}", { line: String(line) })}
          />
          <code className="line-clamp-3 min-w-0 flex-1 whitespace-pre-wrap wrap-anywhere">{command}</code>
          <span className="shrink-0 text-soft tabular-nums">
            {exitCode ? `${t("exit {code}", { code: String(exitCode) })} · ` : ""}
            {duration(durationMs)}
          </span>
        </li>
      ))}
    </ol>
  );
}

export function BuildReport({ build }: { build: Build }): ReactNode {
  const query = useRead(
    "GET /teams/:team/builds/:build",
    { team: useTeam(), build: build.id },
    { enabled: build.endedAt !== null },
  );
  const report = query.data?.report;
  if (!report) return <ErrorNote error={query.error} retry={query.refetch} />;
  const { runtimes, commands, checks, hosts, changedFiles } = report;
  const unfinished = [...new Set(report.unfinished)].filter((text) => text !== build.problem?.message);
  return (
    <section aria-label={t("Preparation report")} className="flex flex-col gap-4 pt-1">
      <Topic title={t("Unfinished")} rows={unfinished}>
        <ul className="flex flex-col gap-1">
          {unfinished.map((text) => (
            <li key={text} className="flex gap-2 wrap-anywhere">
              <CircleDot className="mt-0.75 size-3.5 text-warn" />
              {text}
            </li>
          ))}
        </ul>
      </Topic>
      <Topic title={t("Runtimes")} rows={runtimes}>
        <p className="flex flex-wrap gap-1.5">
          {runtimes.map(({ name, version }) => (
            <Badge key={name}>{`${name} ${version}`}</Badge>
          ))}
        </p>
      </Topic>
      <Topic title={t("Commands")} rows={commands}>
        <Commands commands={commands} />
      </Topic>
      <Topic title={t("Checks")} rows={checks}>
        <div className="card divide-y">
          {checks.map((check, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: two checks can be the same
            <CheckRow key={index} check={check} />
          ))}
        </div>
      </Topic>
      <Topic title={t("Hosts")} rows={hosts}>
        <HostList hosts={hosts} environment={build.environment} />
      </Topic>
      <Topic title={t("Tracked files that setup changed")} rows={changedFiles}>
        <p className="font-mono text-xs whitespace-pre-wrap wrap-anywhere">{changedFiles.join("\n")}</p>
      </Topic>
    </section>
  );
}
