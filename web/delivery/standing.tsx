import { ScanSearch } from "lucide-react";
import type { ReactNode } from "react";
import type { Task } from "../../protocol/tasks.ts";
import { t } from "../language/text.ts";
import { FindingList } from "../review/findings.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Obstacles } from "./obstacles.tsx";
import { Pulls } from "./pulls.tsx";
import { Receipts } from "./receipts.tsx";

/** Above the diff: all that is known of the task as it is now. Beside one turn's diff, only how its delivery goes. */
export function Standing({ task, isBrief }: { task: Task; isBrief: boolean }): ReactNode {
  const { review, delivery } = task;
  const found = review && (
    <>
      <ScanSearch />
      <span className="flex-1 text-ink">
        {t("The review has {count} finding|The review has {count} findings", { count: review.findings.length })}
      </span>
    </>
  );
  return (
    <div className="border-b py-1 empty:hidden">
      {!isBrief && <Receipts task={task} />}
      {!isBrief && <Obstacles task={task} />}
      {!isBrief && review && (
        <Disclosure summary={found} className="px-4">
          {review.findings.length > 0 && <FindingList task={task} findings={review.findings} />}
        </Disclosure>
      )}
      {delivery && <Pulls task={task} delivery={delivery} />}
    </div>
  );
}
