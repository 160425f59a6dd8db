import { FileText } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../language/text.ts";
import { Markdown } from "../markdown/markdown.tsx";
import { useRead } from "../sync/queries.ts";
import { useTeam } from "../sync/session.ts";
import { Disclosure } from "../ui/disclosure.tsx";
import { Pending } from "../ui/placeholder.tsx";

const SHEET = "mb-2 rounded-lg border bg-sunken p-3";

export function Contents({ environment, updatedAt }: { environment: string; updatedAt: number }): ReactNode {
  const query = useRead(
    "GET /teams/:team/environments/:environment/memory",
    { team: useTeam(), environment },
    { anew: String(updatedAt), keepsPrevious: true },
  );
  if (!query.data) return <Pending query={query} />;
  const { summary, notes } = query.data;
  return (
    <div className="flex flex-col">
      {summary.trim() ? (
        <Markdown text={summary} className={SHEET} />
      ) : (
        <p className="mb-2 text-soft">{t("Codex has written no summary.")}</p>
      )}
      {notes.length > 0 && <p className="text-xs font-medium text-soft">{t("Notes on single tasks")}</p>}
      {notes.map(({ name, text }) => (
        <Disclosure
          key={name}
          summary={
            <>
              <FileText className="size-3.5" />
              <span className="truncate">{name}</span>
            </>
          }
        >
          <Markdown text={text} className={SHEET} />
        </Disclosure>
      ))}
    </div>
  );
}
