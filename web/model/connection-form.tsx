import { type ReactNode, useState } from "react";
import type { ConnectionKind, ModelConnection } from "../../protocol/models.ts";
import { t } from "../language/text.ts";
import { useSession } from "../sync/session.ts";
import { Button } from "../ui/button.tsx";
import { Segments } from "../ui/segments.tsx";
import { ChatGptSignIn } from "./chatgpt-sign-in.tsx";
import { type Place, refreshConnections } from "./connection.ts";
import { type KeyDraft, KeyForm } from "./key-form.tsx";
import { FIELDS, type KeyedKind, KIND_NAMES, SLOTS } from "./kinds.ts";
import { LocalOffer } from "./local-offer.tsx";

type ConnectionFormProps = Place & { saved: ModelConnection | null; mayCancel: boolean; onClose(): void };

function firstDraft(kind: KeyedKind, saved: ModelConnection | null): KeyDraft {
  const same = saved?.kind === kind ? saved : undefined;
  return { apiKey: "", baseUrl: same?.baseUrl ?? FIELDS[kind].usual ?? "", model: same?.model ?? "" };
}

export function ConnectionForm({ personal, slot, saved, mayCancel, onClose }: ConnectionFormProps): ReactNode {
  const { account } = useSession();
  const { kinds } = SLOTS[slot];
  const [kind, setKind] = useState(saved?.kind ?? kinds[0]);
  // One for each provider, so that a key is never sent to another than the one that it was typed for.
  const [drafts, setDrafts] = useState<Partial<Record<KeyedKind, KeyDraft>>>({});

  async function onSaved(): Promise<void> {
    await refreshConnections();
    onClose();
  }
  const cancel = mayCancel && (
    <Button look="quiet" onClick={onClose}>
      {t("Cancel")}
    </Button>
  );

  return (
    <div className="flex flex-col gap-4">
      {account.operator && !personal && slot === "codex" && <LocalOffer onSaved={onSaved} />}
      {kinds.length > 1 && (
        <Segments<ConnectionKind>
          label={t("Model provider")}
          options={kinds.map((each) => [each, KIND_NAMES[each]])}
          value={kind}
          onValue={setKind}
          className="sm:self-start"
        />
      )}
      {kind === "chatgpt" ? (
        <ChatGptSignIn personal={personal} onSaved={onSaved} cancel={cancel} />
      ) : (
        <KeyForm
          key={kind}
          personal={personal}
          kind={kind}
          draft={drafts[kind] ?? firstDraft(kind, saved)}
          onDraft={(draft) => setDrafts({ ...drafts, [kind]: draft })}
          onSaved={onSaved}
          cancel={cancel}
        />
      )}
    </div>
  );
}
