import { FileText } from "lucide-react";
import type { ReactNode } from "react";
import type { Memory } from "../../protocol/memory.ts";
import { t } from "../language/text.ts";
import { Markdown } from "../markdown/markdown.tsx";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { Disclosure } from "../ui/disclosure.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { readableNote, readableSummary } from "./readable.ts";

const SHEET = "mb-2 rounded-lg border bg-sunken p-3";

function Note({ note }: { note: Memory["notes"][number] }): ReactNode {
  const { title, day, text } = readableNote(note);
  const summary = (
    <>
      <FileText className="size-3.5" />
      <span className="truncate">{title}</span> <span className="shrink-0 text-xs">{day}</span>
    </>
  );
  return (
    <Disclosure summary={summary}>
      <Markdown text={text} className={SHEET} />
    </Disclosure>
  );
}

export function Contents({ environment, updatedAt }: { environment: string; updatedAt: number }): ReactNode {
  const query = useRead(
    "GET /teams/:team/environments/:environment/memory",
    { team: useTeam(), environment },
    { anew: String(updatedAt), keepsPrevious: true },
  );
  if (!query.data) return <Pending query={query} />;
  const { notes } = query.data;
  const summary = readableSummary(query.data.summary);
  return (
    <div className="flex flex-col">
      {summary ? (
        <Markdown text={summary} className={SHEET} />
      ) : (
        <p className="mb-2 text-soft">{t("Codex has written no summary.")}</p>
      )}
      {notes.length > 0 && <p className="text-xs font-medium text-soft">{t("Notes on single tasks")}</p>}
      {notes.map((note) => (
        <Note key={note.name} note={note} />
      ))}
    </div>
  );
}
