const SPACE = /[ \t\r\n]*/y;
const STRING = /"(?:[ !#-[\]-\uffff]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"/y;
const SCALAR = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;

/** Where a text stops being JSON, if it does. Browsers give a place for only some faults, and Safari for none. */
export function findJsonFault(text: string): { line: number; column: number } | undefined {
  let offset = 0;

  function match(pattern: RegExp): boolean {
    pattern.lastIndex = offset;
    if (!pattern.test(text)) return false;
    offset = pattern.lastIndex;
    return true;
  }

  const take = (token: RegExp): boolean => match(SPACE) && match(token);

  function list(member: () => boolean, end: RegExp): boolean {
    if (take(end)) return true;
    do {
      if (!member()) return false;
    } while (take(/,/y));
    return take(end);
  }

  function value(): boolean {
    if (take(/\{/y)) return list(() => take(STRING) && take(/:/y) && value(), /\}/y);
    if (take(/\[/y)) return list(value, /\]/y);
    return take(STRING) || take(SCALAR);
  }

  if (value() && take(/$/y)) return undefined;
  const before = text.slice(0, offset);
  return { line: before.split("\n").length, column: offset - before.lastIndexOf("\n") };
}
