/** Codex wraps each command in a login shell. Quoting that is more than a plain pair is left as it is. */
export function unwrapShell(command: string): string {
  const match = command.match(/^\S*sh -l?c (?:'([^']*)'|"((?:[^"\\]|\\.)*)"|([^\s'"]+))$/s);
  return match?.[1] ?? match?.[2]?.replace(/\\(["\\$`])/g, "$1") ?? match?.[3] ?? command;
}
