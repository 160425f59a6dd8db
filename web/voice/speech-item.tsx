import { AudioLines, Mic } from "lucide-react";
import type { ReactNode } from "react";
import type { ItemProps } from "../conversation/items/item.tsx";
import { t } from "../language/text.ts";

/** One utterance of a call. The caller's stand on the side of prompts. */
export default function SpeechItem({ item, state, text, cut }: ItemProps): ReactNode {
  const isCaller = item.role === "user";
  const Icon = isCaller ? Mic : AudioLines;
  const silence = state === "open" ? "…" : t("No words were made out.");
  return (
    <div className={`flex py-1 ${isCaller ? "justify-end" : ""}`}>
      <div className={`flex gap-2 ${isCaller ? "max-w-[88%] rounded-xl rounded-br-sm bg-selected px-3.5 py-2" : ""}`}>
        <Icon
          role="img"
          aria-label={isCaller ? t("The caller said") : t("Codex said")}
          className="mt-1 size-3.5 text-soft"
        />
        <div className="min-w-0">
          <p className="text-base wrap-anywhere whitespace-pre-wrap">
            {text.trim() || <span className="text-soft">{silence}</span>}
          </p>
          {cut}
        </div>
      </div>
    </div>
  );
}
