// Paths are spelled as the API spells them: from the repository, which itself is "".

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0));
}

export function childOf(directory: string, name: string): string {
  return directory === "" ? name : `${directory}/${name}`;
}

/** Whether `path` is `other`, or lies below it. */
export function isWithin(path: string, other: string): boolean {
  return other === "" || `${path}/`.startsWith(`${other}/`);
}

/** The directories between the repository and `path`. */
export function ancestorsOf(path: string): string[] {
  const parent = parentOf(path);
  return parent === "" ? [] : [...ancestorsOf(parent), parent];
}

export function pathForCopy(path: string): string {
  return childOf(parentOf(path), nameOf(path).replace(/(?<=.)(\.[^.]+)?$/, "-copy$1"));
}

const PREVIEWS = [
  ["markdown", /\.(md|markdown)$/i],
  ["html", /\.html?$/i],
  ["image", /\.(png|jpe?g|gif|webp|avif|svg|ico|bmp)$/i],
] as const;

export type PreviewKind = (typeof PREVIEWS)[number][0];

export function previewKindOf(path: string): PreviewKind | undefined {
  return PREVIEWS.find(([, names]) => names.test(path))?.[0];
}
