import { useQuery } from "@tanstack/react-query";
import { ExternalLink, Image as ImageIcon, ImageOff } from "lucide-react";
import { type ReactNode, use, useState } from "react";
import { problemOf } from "../../protocol/errors.ts";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { useTeam } from "../sync/session.ts";
import { Spinner } from "../ui/status.tsx";
import { FileLink, MarkdownLink } from "./links.tsx";
import { targetOf } from "./targets.ts";
import { InLink, type Surroundings, SurroundingsContext } from "./workspace.ts";

/** A file can be written again, so a picture that comes back into view after this long is read afresh. */
const FRESH_MS = 30_000;

/** A `data:` address needs no clearing up, and an SVG behind it never gets this page's origin. */
async function readPicture(team: string, task: string, path: string, signal: AbortSignal): Promise<string> {
  const input = { team, task, query: { path }, signal };
  const bytes = await (await client.call("GET /teams/:team/tasks/:task/files/content", input)).blob();
  const reader = new FileReader();
  // Browsers tell every other format by its first bytes.
  reader.readAsDataURL(new Blob([bytes], { type: /\.svg$/i.test(path) ? "image/svg+xml" : "image/png" }));
  await new Promise((resolve) => reader.addEventListener("loadend", resolve));
  return String(reader.result);
}

function Picture({ source, name }: { source: string; name: string }): ReactNode {
  const [broken, setBroken] = useState<string>();
  if (broken !== source) return <img src={source} alt={name} onError={() => setBroken(source)} />;
  return (
    <span className="stand-in">
      <ImageOff />
      {t("{name} is not an image that this browser can show.", { name })}
    </span>
  );
}

type WorkspaceImageProps = Pick<Surroundings, "task" | "awake"> & { file: string; name: string };

/** Reading a file wakes a task that sleeps, which only a person may ask for. */
export function WorkspaceImage({ task, awake, file, name }: WorkspaceImageProps): ReactNode {
  const team = useTeam();
  const isInLink = use(InLink);
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ["picture", task, file],
    queryFn: ({ signal }) => readPicture(team, task, file, signal),
    enabled: awake,
    staleTime: FRESH_MS,
    refetchOnWindowFocus: false,
  });
  if (data) {
    const picture = <Picture source={data} name={name} />;
    if (isInLink) return picture;
    return (
      <FileLink task={task} file={file}>
        {picture}
      </FileLink>
    );
  }
  if (isInLink) return name;
  const note = error ? problemOf(error).message : !awake && t("Showing it wakes the task.");
  return (
    <button type="button" aria-busy={isFetching} className="stand-in hover:bg-hover" onClick={() => refetch()}>
      {isFetching ? <Spinner /> : error ? <ImageOff /> : <ImageIcon />}
      <span>
        <span className="block text-ink">{t("Show {name}", { name })}</span>
        <span className="block text-xs">{note}</span>
      </span>
    </button>
  );
}

export function MarkdownImage({ href, text }: { href: string; text: string }): ReactNode {
  const surroundings = use(SurroundingsContext);
  if (/^data:image\//i.test(href)) return <Picture source={href} name={text || t("Image")} />;
  const target = targetOf(href, surroundings);
  if (target.kind === "file" && surroundings) {
    const { task, awake } = surroundings;
    return <WorkspaceImage task={task} awake={awake} file={target.file} name={text || target.file} />;
  }
  // Loading it would tell its host that this was read, and whatever the address holds.
  return (
    <MarkdownLink href={href}>
      {t("Image: {name}", { name: text || href })}
      {target.kind === "outside" && <ExternalLink className="ml-1 inline size-3 align-[-0.1em]" />}
    </MarkdownLink>
  );
}
