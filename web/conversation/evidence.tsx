import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Changes, Scope } from "../../protocol/changes.ts";
import type { Task, Turn } from "../../protocol/tasks.ts";
import { FileLabel } from "../changes/file-label.tsx";
import { deferred } from "../frame/deferred.tsx";
import { t } from "../language/text.ts";
import { useStore } from "../sync/store.ts";
import { taskHref } from "../tasks/addresses.ts";
import { unlessIdle, VERDICTS } from "../tasks/status.ts";
import { useChangeRefusal } from "../together/rights.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { DiffStat, StatusText } from "../ui/status.tsx";
import type { Scene } from "./scene.ts";

const UndoDialog = deferred(() => import("../changes/undo-dialog.tsx"), null);

type CardProps = { title: string; aside: ReactNode; children: ReactNode };

export function EvidenceCard({ title, aside, children }: CardProps): ReactNode {
  return (
    <div className="card overflow-hidden">
      <div className="flex min-h-9 items-center gap-2 border-b bg-sunken pr-1 pl-3">
        <h2 className="font-medium">{title}</h2>
        {aside}
      </div>
      <div className="py-1">{children}</div>
    </div>
  );
}

function UndoButton({ task, scope }: { task: Task; scope: Scope }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  if (useChangeRefusal(task)) return null;
  return (
    <>
      <Button look="quiet" refusal={unlessIdle(task)} onClick={() => setAsking(true)}>
        {t("Undo")}
      </Button>
      {isAsking && <UndoDialog task={task.id} scope={scope} onClose={() => setAsking(false)} />}
    </>
  );
}

type ChangedProps = {
  scene: Scene;
  scope: Scope;
  changes: Changes;
  title?: string;
  isFinal?: boolean;
  children?: ReactNode;
};

export function ChangedFiles({ scene, scope, changes, title, isFinal, children }: ChangedProps): ReactNode {
  const task = useStore(scene.journal.head);
  const unlisted = changes.files - changes.preview.length;
  const row = "flex min-h-control items-center gap-2 px-3 hover:bg-hover";
  const hrefOf = (file?: string): string => taskHref(scene.task.id, { panel: "changes", ...scope, file });
  const aside = (
    <>
      <DiffStat {...changes} />
      <span className="ml-auto flex">
        {task && !isFinal && <UndoButton task={task} scope={scope} />}
        <Link href={hrefOf()} className={buttonClass("quiet")}>
          {t("View diff")}
        </Link>
      </span>
    </>
  );
  return (
    <EvidenceCard
      title={title ?? t("{count} file changed|{count} files changed", { count: changes.files })}
      aside={aside}
    >
      {changes.preview.map((file) => (
        <Link key={file.path} href={hrefOf(file.path)} className={row}>
          <FileLabel file={file} />
        </Link>
      ))}
      {unlisted > 0 && (
        <Link href={hrefOf()} className={`${row} text-soft`}>
          {t("and {count} more file|and {count} more files", { count: unlisted })}
        </Link>
      )}
      {children}
    </EvidenceCard>
  );
}

export function TurnChanges({ scene, end: { number, changes, checks } }: { scene: Scene; end: Turn }): ReactNode {
  return (
    changes && (
      <ChangedFiles scene={scene} scope={{ turn: number }} changes={changes}>
        {checks.length === 0 && (
          <p className="px-3 py-1 text-xs text-soft [&_svg]:mr-0.5 [&_svg]:size-3.5">
            <StatusText {...VERDICTS.unverified} />
          </p>
        )}
      </ChangedFiles>
    )
  );
}

export function Checks({ children }: { children: ReactNode }): ReactNode {
  const aside = <span className="text-xs text-soft">{t("Run by Slipway, not by the agent")}</span>;
  return (
    <EvidenceCard title={t("Checks")} aside={aside}>
      {children}
    </EvidenceCard>
  );
}
