import { useQuery } from "@tanstack/react-query";
import { FileSymlink } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Link } from "wouter";
import type { ChangedFile } from "../../protocol/changes.ts";
import type { Address } from "../../protocol/client.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { taskHref } from "../tasks/addresses.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { Chevron } from "../ui/disclosure.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { byteSize } from "../ui/quantities.ts";
import { useInView } from "../ui/use-in-view.ts";
import { FileLabel } from "./file-label.tsx";
import { parseHunks } from "./hunks.ts";
import { Patch } from "./patch.tsx";

const HUGE_BYTES = 100_000;
const LINE_REM = 1.25;

/** A diff, and the blob that it is in. One past the size limit has none. */
export type DiffSource = { address: Address<"GET /teams/:team/tasks/:task/diff">; blob: string | null };

type BodyProps = { source: DiffSource; file: ChangedFile };

function Remark({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex flex-wrap items-center gap-3 px-4 py-2.5 text-soft wrap-anywhere">{children}</div>;
}

function TextDiff({ source: { address, blob }, file }: BodyProps): ReactNode {
  const [ref, inView] = useInView();
  const [wanted, setWanted] = useState(file.length < HUGE_BYTES);
  const patch = useQuery({
    queryKey: ["patch", blob, file.path],
    async queryFn({ signal }) {
      const query = { ...address.query, path: file.path };
      const response = await client.call("GET /teams/:team/tasks/:task/diff", { ...address, query, signal });
      return parseHunks(await response.text());
    },
    enabled: wanted && inView,
    staleTime: Number.POSITIVE_INFINITY,
  });

  if (patch.data) return <Patch hunks={patch.data} path={file.path} />;
  if (!wanted) {
    return (
      <Remark>
        {t("This diff is large ({size}).", { size: byteSize(file.length) })}
        <Button className="text-ink" onClick={() => setWanted(true)}>
          {t("Show it")}
        </Button>
      </Remark>
    );
  }
  // Taking about the final height keeps the files below out of view, and so unloaded.
  const lines = Math.min(file.additions + file.deletions + 4, 200);
  return (
    <div ref={ref} style={{ minHeight: `${lines * LINE_REM}rem` }}>
      <Pending query={patch} />
    </div>
  );
}

function Body({ source, file }: BodyProps): ReactNode {
  const hasLines = !file.binary && file.additions + file.deletions > 0;
  return (
    <>
      {file.status === "renamed" && <Remark>{t("Renamed from {path}", { path: file.oldPath ?? "" })}</Remark>}
      {hasLines && source.blob && <TextDiff source={source} file={file} />}
      {file.binary && <Remark>{t("A binary file, which has no lines to show.")}</Remark>}
      {!hasLines && !file.binary && file.status !== "renamed" && (
        <Remark>{file.status === "modified" ? t("Only the file's mode changed.") : t("An empty file.")}</Remark>
      )}
    </>
  );
}

/** A new `summons` scrolls to this file. */
export function FileDiff({ source, file, summons }: BodyProps & { summons: object | undefined }): ReactNode {
  const [open, setOpen] = useState(true);
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!summons) return;
    setOpen(true);
    element.current?.scrollIntoView({ block: "start" });
  }, [summons]);

  return (
    <div ref={element} className="border-b">
      <div className={`sticky top-0 z-10 flex items-center bg-sunken pr-2 ${open ? "border-b" : ""}`}>
        <h3 className="min-w-0 flex-1">
          <button
            type="button"
            aria-expanded={open}
            onClick={() => setOpen(!open)}
            className="flex h-9 w-full items-center gap-2 pr-2 pl-3 font-medium touch:h-control"
          >
            <Chevron open={open} />
            <FileLabel file={file} />
          </button>
        </h3>
        {file.status === "deleted" ? (
          <span className="size-control" />
        ) : (
          <Link
            href={taskHref(source.address.task, { panel: "files", file: file.path })}
            aria-label={t("Open this file")}
            title={t("Open this file")}
            className={buttonClass("quiet", "icon")}
          >
            <FileSymlink className="size-3.5" />
          </Link>
        )}
      </div>
      {open && <Body source={source} file={file} />}
    </div>
  );
}
