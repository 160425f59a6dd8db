import type { ReactNode } from "react";
import { t } from "../language/text.ts";
import { CopyButton } from "./copy-button.tsx";
import { Input } from "./field.tsx";

/** A link or a token, to be taken elsewhere. */
export function CopyField({ label, value }: { label: string; value: string }): ReactNode {
  return (
    <div className="flex items-center gap-1.5">
      <Input
        readOnly
        aria-label={label}
        value={value}
        className="font-mono text-xs"
        onFocus={(event) => event.target.select()}
      />
      <CopyButton text={value} label={t("Copy: {label}", { label })} />
    </div>
  );
}
