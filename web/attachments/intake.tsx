import { Paperclip } from "lucide-react";
import { type ClipboardEvent, type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { t } from "../language/text.ts";
import { useActions } from "../palette/actions.ts";
import { Button } from "../ui/button.tsx";

type OnFiles = (files: File[]) => void;

export function AttachButton({ onFiles }: { onFiles: OnFiles }): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  const pick = (): void => picker.current?.click();
  useActions(() => [{ id: "attach", title: t("Attach files"), icon: Paperclip, run: pick }]);
  return (
    <>
      <Button look="quiet" icon={Paperclip} label={t("Attach files")} onClick={pick} />
      <input
        ref={picker}
        hidden
        multiple
        type="file"
        onChange={({ target }) => {
          onFiles([...(target.files ?? [])]);
          // Otherwise picking the same file again would be no change.
          target.value = "";
        }}
      />
    </>
  );
}

export function takePastedFiles(event: ClipboardEvent, onFiles: OnFiles): void {
  const { files, types } = event.clipboardData;
  // Office programs put a picture of the copied text beside the text itself.
  if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
  event.preventDefault();
  onFiles([...files]);
}

/** Takes files dropped anywhere, since a near miss would make the browser leave the page. True while some are held over it. */
export function useDroppedFiles(onFiles: OnFiles): boolean {
  const [hovering, setHovering] = useState(false);
  const onDrag = useEffectEvent((event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setHovering(event.type === "dragover");
    if (event.type === "drop") onFiles([...event.dataTransfer.files]);
  });
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(type, (event) => onDrag(event), { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);
  return hovering;
}
