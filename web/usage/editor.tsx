import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { t } from "../language/text.ts";
import { useTeam } from "../sync/session.ts";
import { Button } from "../ui/button.tsx";
import { Actions, Form } from "../ui/form.tsx";
import { ErrorNote } from "../ui/problem.tsx";
import { StatusText } from "../ui/status.tsx";

type EditorProps<Draft> = {
  saved: Draft;
  /** Holds each team's unsaved draft, so that it outlasts a look at another page. */
  unsaved: Map<string, Draft>;
  action: string;
  store(draft: Draft): Promise<void>;
  children(draft: Draft, change: (draft: Draft) => void): ReactNode;
};

/** A form that shows what is saved until it is edited. */
export function Editor<Draft>({ saved, unsaved, action, store, children }: EditorProps<Draft>): ReactNode {
  const team = useTeam();
  const [edited, setEdited] = useState(unsaved.get(team));

  function change(draft?: Draft): void {
    if (draft) unsaved.set(team, draft);
    else unsaved.delete(team);
    setEdited(draft);
  }

  const save = useMutation({
    mutationFn: store,
    // What was typed meanwhile stays.
    onSuccess: (_, sent) => unsaved.get(team) === sent && change(),
  });
  const done = save.isSuccess && <StatusText tone="good" label={t("Saved.")} />;

  function discard(): void {
    save.reset();
    change();
  }

  return (
    <Form onSubmit={() => edited && save.mutate(edited)}>
      {children(edited ?? saved, change)}
      <ErrorNote error={save.error} />
      <Actions remark={edited ? t("Not saved yet.") : done}>
        <Button
          type="submit"
          look="primary"
          busy={save.isPending}
          refusal={edited ? undefined : t("Nothing has changed.")}
        >
          {action}
        </Button>
        {edited && (
          <Button look="quiet" onClick={discard}>
            {t("Discard the changes")}
          </Button>
        )}
      </Actions>
    </Form>
  );
}
