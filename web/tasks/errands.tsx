import { Check } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { t } from "../language/text.ts";
import { useTeam } from "../sync/session.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNote } from "../ui/problem.tsx";

const NOTICE_MS = 2500;

type Dialogs = typeof import("./dialogs.ts");

/** What a menu's items need, since the menu is gone by the time that they have something to show. */
export type Errands = {
  team: string;
  /** Waits for `work`. A failure is shown in a dialog, and a success with `done` for a moment. */
  run(work: Promise<unknown>, done?: string): void;
  /** Loads the dialogs' code, and opens one. */
  ask(dialog: (dialogs: Dialogs, close: () => void) => ReactNode): void;
};

function Notice({ text, onEnd }: { text: string; onEnd(): void }): ReactNode {
  useEffect(() => {
    const timer = setTimeout(onEnd, NOTICE_MS);
    return () => clearTimeout(timer);
  }, [onEnd]);
  return (
    <p
      ref={(element) => element?.showPopover()}
      popover="manual"
      className="pointer-events-none mx-auto mt-16 flex items-center gap-2 rounded-lg border border-edge bg-raised px-3 py-2 text-sm font-medium text-ink shadow-float"
    >
      <Check className="text-good" />
      {text}
    </p>
  );
}

/** Gives the errands, what they show, and whether any is under way. */
export function useErrands(): [Errands, ReactNode, boolean] {
  const team = useTeam();
  const [dialog, setDialog] = useState<ReactNode>();
  const [notice, setNotice] = useState<ReactNode>();
  const [running, setRunning] = useState(0);

  const errands = useMemo((): Errands => {
    const close = (): void => setDialog(undefined);
    const fail = (error: Error): void =>
      setDialog(
        <Dialog title={t("That did not work")} onClose={close}>
          <ErrorNote error={error} />
          <Button onClick={close}>{t("Close")}</Button>
        </Dialog>,
      );
    return {
      team,
      run(work, done) {
        setRunning((count) => count + 1);
        work
          .then(() => done && setNotice(<Notice text={done} onEnd={() => setNotice(undefined)} />), fail)
          .finally(() => setRunning((count) => count - 1));
      },
      ask: (open) => void import("./dialogs.ts").then((dialogs) => setDialog(open(dialogs, close)), fail),
    };
  }, [team]);

  const shown = (
    <>
      {dialog}
      <div aria-live="polite" className="contents">
        {notice}
      </div>
    </>
  );
  return [errands, shown, running > 0];
}
