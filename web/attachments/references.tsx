import { FileCode, Folder, Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import type { Reference } from "../../protocol/messages.ts";

export function sameReference(one: Reference, other: Reference): boolean {
  return one.kind === other.kind && one.path === other.path;
}

/** A directory's path ends in a slash. */
export function isDirectory({ path }: Reference): boolean {
  return path.endsWith("/");
}

export function referenceName(reference: Reference): string {
  return reference.kind === "skill" ? reference.name : reference.path;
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
