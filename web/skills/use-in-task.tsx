import { SquarePen } from "lucide-react";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import type { Reference } from "../../protocol/messages.ts";
import { mentionOf, withReferences } from "../attachments/references.tsx";
import { editDraft, newTaskDraft } from "../composer/draft.ts";
import { withoutMention } from "../composer/triggers.ts";
import { useViewpoint } from "../extensions/place.tsx";
import { t } from "../language/text.ts";
import { useWorkRefusal } from "../together/rights.ts";
import { Button } from "../ui/button.tsx";

type UseProps = {
  reference: Reference;
  /** Why tasks do not get it. */
  obstacle: string | undefined;
  /** It reaches only private tasks. */
  isPersonal: boolean;
};

/** Opens the new task's composer with the reference added to what it holds. */
export function UseInTask({ reference, obstacle, isPersonal }: UseProps): ReactNode {
  const { team, inspected } = useViewpoint();
  const { environment } = inspected;
  const [, navigate] = useLocation();
  const refusal = useWorkRefusal() ?? obstacle ?? (environment ? undefined : t("Publish an environment first."));

  function open(): void {
    const draft = newTaskDraft(team);
    const { prompt, references, shared, branch, environment: former } = draft.get();
    const mention = mentionOf(reference);
    editDraft(draft, {
      prompt: withoutMention(prompt, mention) === prompt ? `${mention} ${prompt}` : prompt,
      references: withReferences(references, [reference]),
      environment,
      branch: former && former !== environment ? "" : branch,
      shared: shared && !isPersonal,
    });
    navigate("/new");
  }

  return (
    <Button look="quiet" icon={SquarePen} refusal={refusal} onClick={open}>
      {t("Use in task")}
    </Button>
  );
}
