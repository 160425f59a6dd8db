import { type ReactNode, useEffect, useState } from "react";
import type { Changes } from "../../protocol/changes.ts";
import { t } from "../language/text.ts";
import { useRead } from "../sync/queries.ts";
import { Approach } from "../ui/approach.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { DiffStat } from "../ui/status.tsx";
import { FileDiff } from "./file-diff.tsx";
import { FileLabel } from "./file-label.tsx";
import { type DiffSource, versionOf } from "./source.ts";

const FILES_AT_ONCE = 40;
const LISTED_FILES = 500;
const SHORT_LIST = 12;

type FileDiffsProps = { source: DiffSource; changes: Changes; file?: string | undefined };

/** The list of changed files, then each one's diff. */
export function FileDiffs({ source, changes, file: linked }: FileDiffsProps): ReactNode {
  const isShort = changes.preview.length === changes.files;
  const list = useRead("GET /teams/:team/tasks/:task/changes", source.address, {
    version: changes.list,
    enabled: !isShort,
    keepsPrevious: true,
  });
  const [shown, setShown] = useState(FILES_AT_ONCE);
  const [summons, setSummons] = useState({ path: linked });
  useEffect(() => setSummons({ path: linked }), [linked]);

  // The first few files come with the task, so they show while the list is on its way.
  const all = (!isShort && list.data?.files) || changes.preview;
  const reach = Math.max(shown, all.findIndex(({ path }) => path === summons.path) + SHORT_LIST);
  const viewed = all.filter((file) => source.bench?.viewed[file.path] === versionOf(file)).length;
  const totals = (
    <>
      {t("{count} file changed|{count} files changed", { count: changes.files })}
      <DiffStat {...changes} />
      {viewed > 0 && <span className="text-xs">{t("{count} viewed", { count: viewed })}</span>}
    </>
  );

  return (
    <>
      {changes.patch === null && (
        <p className="border-b bg-warn/10 px-4 py-2">
          {t(
            "The patch is past the size limit, so only its files are listed. Ask Codex to remove or ignore the large ones.",
          )}
        </p>
      )}
      <div className="border-b py-px">
        <Disclosure summary={totals} initiallyOpen={changes.files > 1 && changes.files <= SHORT_LIST} className="px-4">
          <ul className="pb-1.5">
            {all.slice(0, Math.max(reach, LISTED_FILES)).map((file) => (
              <li key={file.path}>
                <button
                  type="button"
                  onClick={() => setSummons({ path: file.path })}
                  className="flex h-7 w-full items-center gap-2 px-4 hover:bg-hover touch:h-control"
                >
                  <FileLabel file={file} />
                </button>
              </li>
            ))}
          </ul>
        </Disclosure>
      </div>
      {all.slice(0, reach).map((file) => (
        <FileDiff
          key={file.path}
          source={source}
          file={file}
          summons={summons.path === file.path ? summons : undefined}
        />
      ))}
      {all.length > reach && <Approach key={reach} onNear={() => setShown(reach + FILES_AT_ONCE)} />}
      {all.length < changes.files && <Pending query={list} />}
    </>
  );
}
