import { type ReactNode, useEffect, useState } from "react";
import type { Changes } from "../../protocol/changes.ts";
import { t } from "../language/text.ts";
import { useRead } from "../sync/queries.ts";
import { Button } from "../ui/button.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { DiffStat } from "../ui/status.tsx";
import { type DiffSource, FileDiff } from "./file-diff.tsx";
import { FileLabel } from "./file-label.tsx";

const FILES_AT_ONCE = 200;
const SHORT_LIST = 12;

type FileDiffsProps = { address: DiffSource["address"]; changes: Changes; file: string | undefined };

/** The list of changed files, then each one's diff. */
export function FileDiffs({ address, changes, file: linked }: FileDiffsProps): ReactNode {
  const list = useRead("GET /teams/:team/tasks/:task/changes", address, { version: changes.list });
  const [shown, setShown] = useState(FILES_AT_ONCE);
  const [summons, setSummons] = useState({ path: linked });
  useEffect(() => setSummons({ path: linked }), [linked]);
  if (!list.data) return <Pending query={list} />;

  const files = list.data.files.slice(0, shown);
  const source = { address, blob: changes.patch };
  const totals = (
    <>
      {t("{count} file changed|{count} files changed", { count: changes.files })}
      <DiffStat {...changes} />
    </>
  );

  return (
    <div className="relative min-h-0 flex-1 overflow-y-auto">
      {changes.patch === null && (
        <p className="border-b bg-warn/10 px-4 py-2">
          {t(
            "The patch is past the size limit, so only its files are listed. Ask Codex to remove or ignore the large ones.",
          )}
        </p>
      )}
      <div className="border-b py-px">
        <Disclosure summary={totals} initiallyOpen={files.length > 1 && files.length <= SHORT_LIST} className="px-4">
          <ul className="pb-1.5">
            {files.map((file) => (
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
      {files.map((file) => (
        <FileDiff
          key={file.path}
          source={source}
          file={file}
          summons={summons.path === file.path ? summons : undefined}
        />
      ))}
      {changes.files > shown && (
        <Button look="quiet" className="my-2 w-full" onClick={() => setShown(shown + FILES_AT_ONCE)}>
          {t("Show more ({count} file left)|Show more ({count} files left)", { count: changes.files - shown })}
        </Button>
      )}
    </div>
  );
}
