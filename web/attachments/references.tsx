import { FileCode, Folder, Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import type { Reference } from "../../protocol/messages.ts";

/** What tells a reference from the others of its kind. */
export function addressOf(reference: Reference): string {
  return reference.kind === "plugin" ? reference.name : reference.path;
}

/** Both lists, with each reference once. */
export function withReferences(held: Reference[], added: Reference[]): Reference[] {
  return [
    ...held,
    ...added.filter((one) => !held.some((other) => other.kind === one.kind && addressOf(other) === addressOf(one))),
  ];
}

/** A directory's path ends in a slash. */
export function isDirectory({ path }: { path: string }): boolean {
  return path.endsWith("/");
}

export function referenceName(reference: Reference): string {
  return reference.kind === "file" ? reference.path : reference.name;
}

/** How a reference reads in the message's text. */
export function mentionOf(reference: Reference): string {
  return `${reference.kind === "file" ? "@" : "$"}${referenceName(reference)}`;
}

export function ReferenceLabel({ reference }: { reference: Reference }): ReactNode {
  const Icon = reference.kind !== "file" ? Sparkles : isDirectory(reference) ? Folder : FileCode;
  return (
    <>
      <Icon className="size-3.5 text-accent" />
      <span title={addressOf(reference)} className="max-w-56 truncate">
        {reference.kind === "file" ? reference.path.match(/[^/]*\/?$/)?.[0] : reference.name}
      </span>
    </>
  );
}
