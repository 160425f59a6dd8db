import { ExternalLink } from "lucide-react";
import type { ReactNode } from "react";
import type { Request } from "../../protocol/requests.ts";
import { detailInWords, grantsInWords } from "./wording.ts";

/** What is being asked, whole and as plain text: a person decides on exactly this. */
export function RequestSubject({ request: { type, detail, code, url } }: { request: Request }): ReactNode {
  return (
    <>
      {detail && (
        <p className="whitespace-pre-wrap">{type === "command" || type === "files" ? detailInWords(detail) : detail}</p>
      )}
      {code && (
        <pre className="rounded-md border bg-sunken px-2.5 py-2 text-xs whitespace-pre-wrap text-ink">
          {type === "permissions" ? grantsInWords(code) : code}
        </pre>
      )}
      {url && (
        <a
          href={/^https?:\/\//i.test(url) ? url : undefined}
          target="_blank"
          rel="noopener noreferrer"
          className="flex min-h-control items-center gap-1.5 rounded-sm text-accent underline underline-offset-2"
        >
          <ExternalLink className="size-3.5" />
          {url}
        </a>
      )}
    </>
  );
}
