import { type ReactNode, useEffect, useEffectEvent } from "react";
import type { Build, LiveBuild } from "../../protocol/environments.ts";
import { t } from "../language/text.ts";
import { RunnersLink } from "../runners/runners-link.tsx";
import { client } from "../sync/client.ts";
import { useJournal } from "../sync/journal.ts";
import { useTeam } from "../sync/session.ts";
import { useStore } from "../sync/store.ts";
import { useIsAdmin } from "../together/rights.ts";
import { ProblemNote } from "../ui/problem.tsx";
import { duration, shortCommit } from "../ui/quantities.ts";
import { StatusIcon } from "../ui/status.tsx";
import { Tail } from "../ui/tail.tsx";
import { TerminalText } from "../ui/terminal-text.tsx";
import { Elapsed } from "../ui/time.tsx";
import { CancelButton, ShellButton } from "./build-actions.tsx";
import { SnapshotFacts } from "./snapshot-facts.tsx";
import { isUnderWay, statusOfBuild } from "./status.ts";

const SOURCES: Record<Build["source"], string> = {
  draft: "",
  rebuild: t("Rebuild"),
  preparation: t("For Codex"),
  proposal: t("Proposed by Codex"),
};

/** The inside of a build's row. */
export function BuildLabel({ build, children }: { build: Build | LiveBuild; children?: ReactNode }): ReactNode {
  const status = statusOfBuild(build);
  return (
    <>
      <StatusIcon {...status} />
      <span className="shrink-0 font-medium">{t("Build {number}", { number: build.number })}</span>
      <span className="flex-1 truncate text-left text-xs text-soft">
        {SOURCES[build.source] && `${SOURCES[build.source]} · `}
        {build.base?.commit
          ? t("{branch} at {commit}", { branch: build.base.branch, commit: shortCommit(build.base.commit) })
          : status.label}
      </span>
      {children}
    </>
  );
}

type BuildLogProps = { build: Build; className: string; onEnd?(): void };

/** Give it the build's id as its `key`. */
export function BuildLog({ build: listed, className, onEnd }: BuildLogProps): ReactNode {
  const url = client.url("GET /teams/:team/builds/:build/socket", { team: useTeam(), build: listed.id });
  const { loadOlder, ...journal } = useJournal<LiveBuild>(url);
  const [head, entries] = [useStore(journal.head), useStore(journal.entries)];
  const build = head ?? listed;
  const isAdmin = useIsAdmin();
  const tellEnd = useEffectEvent(() => onEnd?.());
  useEffect(() => {
    if (build.endedAt) tellEnd();
  }, [build.endedAt]);
  return (
    <>
      <div className="card overflow-hidden">
        <div className="flex min-h-9 items-center gap-2 border-b px-3">
          <BuildLabel build={build}>
            <span className="text-xs text-soft">
              {build.endedAt ? duration(build.endedAt - build.createdAt) : <Elapsed since={build.createdAt} />}
            </span>
            {isAdmin && isUnderWay(build) && <CancelButton build={build.id} />}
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
        {listed.snapshot && <SnapshotFacts snapshot={listed.snapshot} />}
        {build.status === "queued" && entries.length > 0 && (
          <div className="border-t px-3 py-2">
            <RunnersLink />
          </div>
        )}
      </div>
      {build.problem && (
        <ProblemNote problem={build.problem}>
          {isAdmin && head?.hasTerminal && <ShellButton build={head} />}
        </ProblemNote>
      )}
    </>
  );
}
