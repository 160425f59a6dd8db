import { File, FileCode, FileImage, FileText, Folder, type LucideIcon } from "lucide-react";
import { previewKindOf } from "./paths.ts";
import type { Entry } from "./tree-rows.ts";

const ICONS = { markdown: FileText, html: FileCode, image: FileImage, plain: File };

export function iconOf({ path, kind }: Entry): LucideIcon {
  return kind === "directory" ? Folder : ICONS[previewKindOf(path) ?? "plain"];
}
