import { Check } from "lucide-react";
import { type ReactNode, useState } from "react";
import { t } from "../language/text.ts";
import { Chevron } from "../ui/disclosure.tsx";

type GuideStepProps = {
  number: number;
  title: string;
  summary: ReactNode;
  done: boolean;
  /** The first step that is not done. It is open unless a person closes it. */
  current: boolean;
  children: ReactNode;
};

export function GuideStep({ number, title, summary, done, current, children }: GuideStepProps): ReactNode {
  // A choice to open or close holds only until the step's state moves on.
  const state = `${done} ${current}`;
  const [choice, setChoice] = useState({ state, open: current });
  const open = choice.state === state ? choice.open : current;
  const pendingLook = current ? "bg-action text-on-action" : "border border-edge text-soft";

  return (
    <li>
      <h3>
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setChoice({ state, open: !open })}
          className="flex w-full items-center gap-3 rounded-lg p-4 text-left"
        >
          <span
            className={`grid size-6 shrink-0 place-items-center rounded-full text-xs font-semibold ${done ? "bg-good/15 text-good" : pendingLook}`}
          >
            {done ? <Check role="img" aria-label={t("Done")} className="size-3.5 stroke-[2.5]" /> : number}
          </span>
          <span className="min-w-0 flex-1">
            <span className="block text-base font-medium">{title}</span>
            <span className="flex flex-wrap gap-x-3 text-soft wrap-anywhere">{summary}</span>
          </span>
          <Chevron open={open} />
        </button>
      </h3>
      {open && <div className="flex flex-col gap-3 px-4 pb-5 sm:pr-6 sm:pl-13">{children}</div>}
    </li>
  );
}
