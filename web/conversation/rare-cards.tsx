import type { ReactNode } from "react";
import type { Edit } from "../../protocol/changes.ts";
import type { Finding } from "../../protocol/review.ts";
import { t } from "../language/text.ts";
import { FindingList } from "../review/findings.tsx";
import { useStore } from "../sync/store.ts";
import { ChangedFiles, EvidenceCard } from "./evidence.tsx";
import type { Scene } from "./scene.ts";

function titleOf({ kind, by, turn }: Edit): string {
  const words = { name: by?.name ?? "", number: turn ?? 0 };
  if (kind === "manual") return t("Changed outside a turn");
  if (kind === "merge") return t("Pushed by others");
  if (kind === "revert") return t("{name} reverted", words);
  return turn ? t("{name} undid turn {number}", words) : t("{name} undid a change", words);
}

export function EditCard({ scene, edit }: { scene: Scene; edit: Edit }): ReactNode {
  return (
    edit.changes && (
      <div className="py-1">
        <ChangedFiles
          scene={scene}
          scope={{ edit: edit.id }}
          changes={edit.changes}
          title={titleOf(edit)}
          isFinal={edit.kind === "merge"}
        />
      </div>
    )
  );
}

export function Findings({ scene, findings }: { scene: Scene; findings: Finding[] }): ReactNode {
  const task = useStore(scene.journal.head);
  return (
    <EvidenceCard title={t("{count} finding|{count} findings", { count: findings.length })} aside={null}>
      {task && <FindingList task={task} findings={findings} />}
    </EvidenceCard>
  );
}
