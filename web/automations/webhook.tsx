import type { ReactNode } from "react";
import type { Automation } from "../../protocol/automations.ts";
import { t } from "../language/text.ts";
import { CopyField } from "../ui/copy-field.tsx";

export function Copyable({ label, value }: { label: string; value: string }): ReactNode {
  return (
    <div className="flex flex-col gap-1">
      <p className="text-xs text-soft">{label}</p>
      <CopyField label={label} value={value} />
    </div>
  );
}

type SecretProps = Pick<Automation, "url" | "trigger"> & { secret: string | null };

/** What a webhook's sender needs. */
export function WebhookSecret({ url, secret, trigger }: SecretProps): ReactNode {
  const isForge = trigger.kind === "forge";
  return (
    <>
      {isForge && (
        <p>
          {t(
            "A GitHub App that was registered at a public address sends its events by itself. Otherwise add a webhook to the repository, for issues, comments, pull requests, reviews, check runs and statuses:",
          )}
        </p>
      )}
      {url && <Copyable label={t("Webhook URL")} value={url} />}
      {secret && <Copyable label={t("Signing secret")} value={secret} />}
      <p className="text-soft">
        {isForge
          ? t("Copy the secret now: it is shown only this once.")
          : t("Copy the secret now: it is shown only this once. Sign each request as Standard Webhooks describes.")}
      </p>
    </>
  );
}
