import type { ReactNode } from "react";
import type { ChangedFile, Side } from "../../protocol/changes.ts";
import { t } from "../language/text.ts";
import { byteSize } from "../ui/quantities.ts";
import { contentHref, type DiffAddress } from "./source.ts";

const PICTURE = /\.(png|jpe?g|gif|webp|avif|bmp|ico|svg)$/i;
const [PROGRAM, LINK] = ["100755", "120000"];

function modeRemark(before: Side | null, after: Side | null): string | false {
  if (!after || before?.mode === after.mode) return after?.mode === LINK && t("A symbolic link.");
  if (after.mode === LINK) return t("Now a symbolic link.");
  if (before?.mode === LINK) return t("No longer a symbolic link.");
  return after.mode === PROGRAM ? t("Now executable.") : before !== null && t("No longer executable.");
}

function sizeRemark({ binary, before, after }: ChangedFile): string | false {
  if (!binary) return (after ?? before)?.bytes === 0 && !(before && after) && t("An empty file.");
  const sizes = [before, after].flatMap((side) => (side ? byteSize(side.bytes) : []));
  return t("A binary file of {size}.", { size: sizes.join(" → ") });
}

/** What a file's lines do not show. */
export function FileFacts({ address, file }: { address: DiffAddress; file: ChangedFile }): ReactNode {
  const remarks = [
    file.oldPath !== null && t("Renamed from {path}", { path: file.oldPath }),
    modeRemark(file.before, file.after),
    sizeRemark(file),
  ].filter(Boolean);
  const sides = [
    { side: "before", name: t("Before") },
    { side: "after", name: t("After") },
  ] as const;
  const pictures = PICTURE.test(file.path) ? sides.filter(({ side }) => typeof file[side]?.at === "number") : [];
  return (
    <>
      {remarks.length > 0 && <p className="px-4 py-2.5 text-soft wrap-anywhere">{remarks.join(" · ")}</p>}
      {file.changesEndings && <p className="bg-warn/10 px-4 py-2">{t("This changes line endings.")}</p>}
      {pictures.length > 0 && (
        <div className="grid grid-cols-2 gap-3 px-4 pb-3">
          {pictures.map(({ side, name }) => (
            <figure key={side} className="flex min-w-0 flex-col gap-1">
              <figcaption className="text-xs text-soft">{name}</figcaption>
              <img
                src={contentHref(address, file, side)}
                alt={`${name}: ${file.path}`}
                loading="lazy"
                className="h-48 w-full rounded-md border bg-sunken object-scale-down"
              />
            </figure>
          ))}
        </div>
      )}
    </>
  );
}
