import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Reference } from "../../protocol/messages.ts";
import { taskHref } from "../tasks/addresses.ts";
import { CHIP } from "./chips.tsx";
import { addressOf, isDirectory, ReferenceLabel } from "./references.tsx";

type SentProps = { task: string; references: Reference[] };

/** The files, skills and plugins that a sent message points to. */
export function SentReferences({ task, references }: SentProps): ReactNode {
  return (
    <ul className="flex max-w-full flex-wrap justify-end gap-1.5">
      {references.map((reference) => (
        <li key={`${reference.kind} ${addressOf(reference)}`} className="flex min-w-0">
          {reference.kind !== "file" ? (
            <span className={`${CHIP} pr-2`}>
              <ReferenceLabel reference={reference} />
            </span>
          ) : (
            <Link
              href={taskHref(task, { panel: "files", file: isDirectory(reference) ? undefined : reference.path })}
              className={`${CHIP} pr-2 hover:bg-hover`}
            >
              <ReferenceLabel reference={reference} />
            </Link>
          )}
        </li>
      ))}
    </ul>
  );
}
