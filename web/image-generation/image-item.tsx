import { Download, ImageOff, RotateCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { GeneratedImageItem } from "../../protocol/image-generation.ts";
import type { ItemProps } from "../conversation/items/item.tsx";
import { t } from "../language/text.ts";
import { client } from "../sync/client.ts";
import { useTeam } from "../sync/session.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { Sheet } from "../ui/sheet.tsx";
import { Spinner } from "../ui/status.tsx";

/** The same for the placeholder and for a picture of any shape, so that nothing moves when it arrives. */
const FRAME = "grid aspect-square w-full place-items-center overflow-hidden rounded-lg border bg-sunken";

type PictureProps = { url: string; prompt: string };

function Enlarged({ url, prompt, cut, onClose }: PictureProps & { cut: ReactNode; onClose(): void }): ReactNode {
  return (
    <Sheet label={t("Image")} side="top" onClose={onClose}>
      <div className="flex justify-end gap-2 p-2">
        <a href={url} download className={buttonClass("plain")}>
          <Download />
          {t("Download")}
        </a>
        <Button onClick={onClose}>{t("Close")}</Button>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div tabIndex={0} className="flex min-h-0 flex-col gap-3 overflow-y-auto px-3 pb-3">
        <img src={url} alt={prompt} className="max-h-[64vh] w-full shrink-0 object-contain" />
        <p className="whitespace-pre-wrap text-soft wrap-anywhere">{prompt}</p>
        {cut}
      </div>
    </Sheet>
  );
}

function Picture({ url, prompt, onOpen }: PictureProps & { onOpen(): void }): ReactNode {
  const [isBroken, setBroken] = useState(false);
  if (isBroken) {
    return (
      <div className={`${FRAME} content-center gap-3 p-4 text-center text-soft`}>
        {t("The image could not be loaded.")}
        <Button icon={RotateCw} onClick={() => setBroken(false)}>
          {t("Try again")}
        </Button>
      </div>
    );
  }
  return (
    <button type="button" title={t("Show it larger")} className={`${FRAME} relative cursor-zoom-in`} onClick={onOpen}>
      <img
        src={url}
        alt={prompt}
        loading="lazy"
        decoding="async"
        className="absolute size-full object-contain"
        onError={() => setBroken(true)}
      />
    </button>
  );
}

function Missing({ prompt, reason }: { prompt: string; reason: string }): ReactNode {
  return (
    <div role="note" className="my-1 flex gap-2.5 rounded-lg border bg-sunken p-3">
      <ImageOff className="mt-0.5 text-bad" />
      <div className="min-w-0 wrap-anywhere">
        <p className="font-medium">{t("No image was made")}</p>
        <p className="whitespace-pre-wrap">{reason}</p>
        <p className="mt-1 line-clamp-2 text-xs text-soft">{prompt}</p>
      </div>
    </div>
  );
}

export default function ImageItem({ task, item, state, text, cut }: ItemProps): ReactNode {
  const team = useTeam();
  const [isEnlarged, setEnlarged] = useState(false);
  const { blob, reason }: Partial<GeneratedImageItem> = Object(item);
  if (!blob && state !== "open") {
    const why = state === "abandoned" ? t("Its turn ended first.") : t("The provider gave no reason.");
    return <Missing prompt={text} reason={reason || why} />;
  }
  const url = blob && client.url("GET /teams/:team/tasks/:task/images/:image", { team, task: task.id, image: blob });
  return (
    <figure className="my-1 flex w-80 max-w-full flex-col gap-1">
      {url ? (
        <Picture url={url} prompt={text} onOpen={() => setEnlarged(true)} />
      ) : (
        <div role="status" className={`${FRAME} content-center gap-2 text-soft`}>
          <Spinner />
          {t("Making an image")}
        </div>
      )}
      {url && isEnlarged && <Enlarged url={url} prompt={text} cut={cut} onClose={() => setEnlarged(false)} />}
      <figcaption className="flex items-center gap-1 text-xs text-soft">
        <span className="line-clamp-2 min-w-0 flex-1 wrap-anywhere">{text}</span>
        {url ? (
          <a
            href={url}
            download
            aria-label={t("Download")}
            title={t("Download")}
            className={buttonClass("quiet", "icon")}
          >
            <Download />
          </a>
        ) : (
          <span className="size-control shrink-0" />
        )}
      </figcaption>
    </figure>
  );
}
