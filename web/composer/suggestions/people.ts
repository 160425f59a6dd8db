import { UserRound } from "lucide-react";
import { limits } from "../../../protocol/limits.ts";
import { fold } from "../../../protocol/search-text.ts";
import { t } from "../../language/text.ts";
import { useSession } from "../../sync/session.ts";
import { useColleagues } from "../../together/colleagues.ts";
import { taskDraft } from "../draft.ts";
import type { Offer, Subject, Suggestion } from "./suggestion.ts";
import { useFiles } from "./workspace.tsx";

const MOST_PEOPLE = 5;

/** The colleagues of whose name a word begins like this. Undefined while they are being read. */
function usePeople(typed: string, { task, audience }: Subject): Suggestion[] | undefined {
  const { account, team } = useSession();
  const { people, query } = useColleagues(audience?.environment);
  if (!audience || query.error) return [];
  const isFull = (taskDraft(team.id, task).get().mentions?.length ?? 0) >= limits.mentions;
  const tooMany = isFull ? t("A message can mention {count} people.", { count: limits.mentions }) : undefined;
  return people
    ?.filter(({ id, name }) => id !== account.id && ` ${fold(name)}`.includes(` ${fold(typed)}`))
    .slice(0, MOST_PEOPLE)
    .map(({ id, name, email }) => ({
      id: `person ${id}`,
      icon: UserRound,
      label: name,
      detail: email,
      refusal: audience.shared ? tooMany : t("Share the task to mention somebody."),
      outcome: { type: "mention", person: { id, name } },
    }));
}

/** People come first where they can be chosen, and do not wait for files, whose search may have to wake the task. */
export function useFilesAndPeople(typed: string, subject: Subject): Offer {
  const files = useFiles(typed, subject);
  const people = usePeople(typed, subject);
  const isShared = subject.audience?.shared;
  if (!people) return isShared ? { ...files, stale: true } : files;
  if (people.length === 0 || (!isShared && typed === "")) return files;
  if (!isShared) return { ...files, suggestions: [...files.suggestions, ...people] };
  return { suggestions: [...people, ...(files.stale ? [] : files.suggestions)] };
}
