import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../language/text.ts";
import { Button } from "./button.tsx";
import { ErrorNote } from "./problem.tsx";

/** A browser reads the file's address some time after the click. */
const KEPT_MS = 60_000;

type CsvButtonProps = { name: string; load(): Promise<Response>; refusal: string | undefined };

/** For a row that wraps. It fetches the file itself, because a plain link could not say why a download failed. */
export function CsvButton({ name, load, refusal }: CsvButtonProps): ReactNode {
  const download = useMutation({
    async mutationFn() {
      const href = URL.createObjectURL(await (await load()).blob());
      Object.assign(document.createElement("a"), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
    },
  });
  return (
    <>
      <Button
        icon={Download}
        className="ml-auto"
        busy={download.isPending}
        refusal={refusal}
        onClick={() => download.mutate()}
      >
        {t("Download CSV")}
      </Button>
      <div className="order-last w-full empty:hidden">
        <ErrorNote error={download.error} />
      </div>
    </>
  );
}
