import { FileCode, Folder, Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import type { Reference } from "../../protocol/messages.ts";

/** Both lists, with each reference once. */
export function withReferences(held: Reference[], added: Reference[]): Reference[] {
  return [
    ...held,
    ...added.filter(({ kind, path }) => !held.some((other) => other.kind === kind && other.path === path)),
  ];
}

/** A directory's path ends in a slash. */
export function isDirectory({ path }: Reference): boolean {
  return path.endsWith("/");
}

export function referenceName(reference: Reference): string {
  return reference.kind === "skill" ? reference.name : reference.path;
}

/** How a reference reads in the message's text. */
export function mentionOf(reference: Reference): string {
  return `${reference.kind === "skill" ? "$" : "@"}${referenceName(reference)}`;
}

export function ReferenceLabel({ reference }: { reference: Reference }): ReactNode {
  const Icon = reference.kind === "skill" ? Sparkles : isDirectory(reference) ? Folder : FileCode;
  return (
    <>
      <Icon className="size-3.5 text-accent" />
      <span title={reference.path} className="max-w-56 truncate">
        {reference.kind === "skill" ? reference.name : reference.path.match(/[^/]*\/?$/)?.[0]}
      </span>
    </>
  );
}
