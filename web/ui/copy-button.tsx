import { Check, Copy } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { t } from "../language/text.ts";
import { Button } from "./button.tsx";
import { copy } from "./clipboard.ts";

export function CopyButton({ text, label }: { text: string; label: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return undefined;
    const timer = setTimeout(() => setCopied(false), 1500);
    return () => clearTimeout(timer);
  }, [copied]);
  return (
    <Button
      look="quiet"
      icon={copied ? Check : Copy}
      label={copied ? t("Copied") : label}
      onClick={async () => setCopied(await copy(text))}
    />
  );
}
