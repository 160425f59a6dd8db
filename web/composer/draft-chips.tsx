import { AtSign, CloudOff } from "lucide-react";
import type { ReactNode } from "react";
import type { Reference } from "../../protocol/messages.ts";
import type { Person } from "../../protocol/values.ts";
import { AttachmentLabel, Chip } from "../attachments/chips.tsx";
import { addressOf, mentionOf, ReferenceLabel, referenceName } from "../attachments/references.tsx";
import { dismissRefusals, endUpload, uploadRefusals } from "../attachments/uploads.ts";
import { t } from "../language/text.ts";
import { type Store, useStore } from "../sync/store.ts";
import { offline } from "../sync/team.ts";
import { Button } from "../ui/button.tsx";
import { ProblemNote } from "../ui/problem.tsx";
import { Spinner } from "../ui/status.tsx";
import { type Draft, editDraft, useDraft } from "./draft.ts";
import { withoutMention } from "./triggers.ts";

type DraftProps = { draft: Store<Draft> };

/** What goes with a draft's text. `children` come first. */
export function DraftChips({ draft, children }: DraftProps & { children: ReactNode }): ReactNode {
  const references = useDraft(draft, (held) => held.references);
  const attachments = useDraft(draft, (held) => held.attachments);
  const uploads = useDraft(draft, (held) => held.uploads);
  const mentions = useDraft(draft, (held) => held.mentions);
  const isOffline = useStore(offline);

  function removeMention(person: Person): void {
    editDraft(draft, {
      mentions: mentions?.filter((other) => other !== person),
      prompt: withoutMention(draft.get().prompt, `@${person.name}`),
    });
  }

  function removeReference(reference: Reference): void {
    editDraft(draft, {
      references: references.filter((other) => other !== reference),
      // Codex would still act on a mention that stayed in the text.
      prompt: withoutMention(draft.get().prompt, mentionOf(reference)),
    });
  }

  return (
    <ul className="flex max-h-[min(7rem,var(--viewport-height,100dvh)*0.15)] flex-wrap gap-1.5 overflow-y-auto px-2 pt-2 empty:hidden">
      {children}
      {mentions?.map((person) => (
        <Chip key={person.id} name={person.name} onRemove={() => removeMention(person)}>
          <AtSign className="size-3.5 text-accent" />
          <span className="max-w-56 truncate">{person.name}</span>
        </Chip>
      ))}
      {references.map((reference) => (
        <Chip
          key={reference.kind + addressOf(reference)}
          name={referenceName(reference)}
          onRemove={() => removeReference(reference)}
        >
          <ReferenceLabel reference={reference} />
        </Chip>
      ))}
      {attachments.map((attachment, index) => (
        <Chip
          key={attachment.id}
          name={attachment.name}
          onRemove={() => editDraft(draft, { attachments: attachments.toSpliced(index, 1) })}
        >
          <AttachmentLabel {...attachment} />
        </Chip>
      ))}
      {uploads.map(({ id, name }) => (
        <Chip key={id} name={name} onRemove={() => endUpload(draft, id)}>
          {isOffline ? <CloudOff className="size-3.5 text-warn" /> : <Spinner className="size-3.5 text-soft" />}
          <span className="max-w-56 truncate">{name}</span>
          <span className="shrink-0 text-soft">{isOffline ? t("Uploads when you are online") : t("Uploading")}</span>
        </Chip>
      ))}
    </ul>
  );
}

/** Why a message came back, and why files were not attached. */
export function DraftRefusals({ draft }: DraftProps): ReactNode {
  const refusal = useDraft(draft, (held) => held.refusal);
  const files = useStore(uploadRefusals).flatMap((one) => (one.draft === draft ? one.sentence : []));
  const hint = files.length === 1 ? t("It was not attached.") : t("They were not attached.");
  return (
    <div className="flex max-h-44 flex-col gap-1.5 overflow-y-auto empty:hidden">
      {refusal && (
        <ProblemNote problem={refusal}>
          <p className="flex-1 self-center">{t("Your message was not sent. It is back in the composer.")}</p>
          <Button onClick={() => editDraft(draft, { refusal: null })}>{t("Dismiss")}</Button>
        </ProblemNote>
      )}
      {files.length > 0 && (
        <ProblemNote problem={{ code: "file_refused", message: files.join("\n"), hint }}>
          <Button onClick={() => dismissRefusals(draft)}>{t("Dismiss")}</Button>
        </ProblemNote>
      )}
    </div>
  );
}
