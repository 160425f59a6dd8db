import type { ReactNode } from "react";
import type { Configuration } from "../../protocol/configuration.ts";
import { problemOf } from "../../protocol/errors.ts";
import { t } from "../language/text.ts";
import { Button } from "../ui/button.tsx";
import { Caution } from "../ui/caution.tsx";
import { Actions } from "../ui/form.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { ContentDifference } from "./content-difference.tsx";
import type { Editing } from "./draft.ts";
import type { Content } from "./rebase.ts";

function Conflict({ stored, base, next }: { stored: Configuration; base: Content; next: Content }): ReactNode {
  const { version, savedBy } = stored;
  return (
    <section
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      aria-label={t("Conflict")}
      className="flex max-h-[45vh] flex-col gap-2 overflow-y-auto *:shrink-0"
    >
      <Caution>
        {t("{person} saved version {version} while you were editing. Your draft is kept.", {
          person: savedBy?.name ?? "",
          version,
        })}
      </Caution>
      <p className="font-medium">{t("What that version changed")}</p>
      <ContentDifference from={base} to={stored} />
      <p className="font-medium">{t("What saving on top of it changes")}</p>
      <ContentDifference from={stored} to={next} />
    </section>
  );
}

type SaveBarProps = { stored: Configuration; editing: Editing; refusal: string | undefined; onSave(): void };

/** Stays in sight at the foot of the page. */
export function SaveBar({ stored, editing, refusal, onSave }: SaveBarProps): ReactNode {
  const { isChanged, saving, discard } = editing;
  const { version } = stored;
  // A save's own version arrives a moment before its draft is closed.
  const conflict = saving.isPending ? undefined : editing.conflict;
  const isExplained = conflict && saving.error && problemOf(saving.error).code === "edit_conflict";
  const settled = saving.isSuccess
    ? t("Saved as version {version}. It reaches new tasks only.", { version })
    : t("Changes reach new tasks only.");
  return (
    <div className="sticky bottom-0 mt-auto -mb-6 flex flex-col gap-3 border-t bg-surface py-3 md:-mb-8">
      {conflict && <Conflict stored={stored} {...conflict} />}
      {isChanged && !isExplained && <ErrorNote error={saving.error} />}
      <Actions remark={refusal ?? (isChanged ? t("Not saved yet. Changes reach new tasks only.") : settled)}>
        <Button
          look="primary"
          busy={saving.isPending}
          refusal={refusal ?? (isChanged ? undefined : t("Nothing has changed."))}
          onClick={onSave}
        >
          {conflict ? t("Save on top of version {version}", { version }) : t("Save")}
        </Button>
        {isChanged && <Button onClick={discard}>{t("Discard")}</Button>}
      </Actions>
    </div>
  );
}
