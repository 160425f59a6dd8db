import type { ReactNode } from "react";
import type { Build } from "../../protocol/environments.ts";
import { t } from "../language/text.ts";
import { RunnersLink } from "../runners/runners-link.tsx";
import { client } from "../sync/client.ts";
import { useJournal } from "../sync/journal.ts";
import { useTeam } from "../sync/session.ts";
import { useStore } from "../sync/store.ts";
import { ProblemNote } from "../ui/problem.tsx";
import { duration, shortCommit } from "../ui/quantities.ts";
import { StatusIcon } from "../ui/status.tsx";
import { Tail } from "../ui/tail.tsx";
import { TerminalText } from "../ui/terminal-text.tsx";
import { Elapsed } from "../ui/time.tsx";
import { SnapshotFacts } from "./snapshot-facts.tsx";
import { BUILD_STATUSES } from "./status.ts";

/** The inside of a build's row. */
export function BuildLabel({ build, children }: { build: Build; children?: ReactNode }): ReactNode {
  const status = BUILD_STATUSES[build.status];
  return (
    <>
      <StatusIcon {...status} />
      <span className="shrink-0 font-medium">{t("Build {number}", { number: build.number })}</span>
      <span className="flex-1 truncate text-left text-xs text-soft">
        {build.base?.commit
          ? t("{branch} at {commit}", { branch: build.base.branch, commit: shortCommit(build.base.commit) })
          : status.label}
      </span>
      {children}
    </>
  );
}

/** Give it the build's id as its `key`. */
export function BuildLog({ build: listed, className }: { build: Build; className: string }): ReactNode {
  const url = client.url("GET /teams/:team/builds/:build/socket", { team: useTeam(), build: listed.id });
  const { loadOlder, ...journal } = useJournal<Build>(url);
  const [head, entries] = [useStore(journal.head), useStore(journal.entries)];
  const build = head ?? listed;
  return (
    <>
      <div className="card overflow-hidden">
        <div className="flex h-9 items-center gap-2 border-b px-3">
          <BuildLabel build={build}>
            <span className="text-xs text-soft">
              {build.endedAt ? duration(build.endedAt - build.createdAt) : <Elapsed since={build.createdAt} />}
            </span>
          </BuildLabel>
        </div>
        <Tail
          label={t("Build log")}
          oldest={entries[0]?.position}
          loadOlder={loadOlder}
          className={`bg-sunken ${className}`}
        >
          <div className="p-3">
            {head && entries.length === 0 && <p className="text-xs text-soft">{t("No output yet.")}</p>}
            <TerminalText text={entries.map((entry) => entry.text).join("")} />
          </div>
        </Tail>
        {build.snapshot && <SnapshotFacts snapshot={build.snapshot} />}
        {build.status === "queued" && entries.length > 0 && (
          <div className="border-t px-3 py-2">
            <RunnersLink />
          </div>
        )}
      </div>
      {build.problem && <ProblemNote problem={build.problem} />}
    </>
  );
}
