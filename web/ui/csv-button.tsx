import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../language/text.ts";
import { Button } from "./button.tsx";
import { ErrorNote } from "./problem.tsx";
import { saveFile } from "./save-file.ts";

type CsvButtonProps = { name: string; load(): Promise<Response>; refusal: string | undefined };

/** For a row that wraps. It fetches the file itself, because a plain link could not say why a download failed. */
export function CsvButton({ name, load, refusal }: CsvButtonProps): ReactNode {
  const download = useMutation({
    async mutationFn() {
      saveFile(new File([await (await load()).blob()], name, { type: "text/csv" }));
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
