import { Check, Copy, type LucideIcon } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { t } from "../language/text.ts";
import { Button } from "./button.tsx";
import { copy } from "./clipboard.ts";

type CopyProps = { text: string | (() => Promise<string>); label: string; icon?: LucideIcon };

export function CopyButton({ text, label, icon = Copy }: CopyProps): ReactNode {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return undefined;
    const timer = setTimeout(() => setCopied(false), 1500);
    return () => clearTimeout(timer);
  }, [copied]);
  return (
    <Button
      look="quiet"
      icon={copied ? Check : icon}
      label={copied ? t("Copied") : label}
      onClick={async () => setCopied(await copy(typeof text === "string" ? text : text()).catch(() => false))}
    />
  );
}
