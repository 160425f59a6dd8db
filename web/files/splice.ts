/** Makes one text from another: keep `head` characters at its start and `tail` at its end, with `middle` between. */
export type Splice = { head: number; middle: string; tail: number };

/** Comparing pieces is many times quicker than comparing their characters one by one. */
const STRIDES = [16_384, 128, 1];

function commonLength(most: number, isSame: (from: number, to: number) => boolean): number {
  let length = 0;
  for (const stride of STRIDES) {
    while (length + stride <= most && isSame(length, length + stride)) length += stride;
  }
  return length;
}

export function spliceBetween(before: string, after: string): Splice {
  const shorter = Math.min(before.length, after.length);
  const fromEnd = (text: string, from: number, to: number): string => text.slice(text.length - to, text.length - from);
  const head = commonLength(shorter, (from, to) => before.slice(from, to) === after.slice(from, to));
  const tail = commonLength(shorter - head, (from, to) => fromEnd(before, from, to) === fromEnd(after, from, to));
  return { head, middle: after.slice(head, after.length - tail), tail };
}

export function withSplice(before: string, { head, middle, tail }: Splice): string {
  return before.slice(0, head) + middle + before.slice(before.length - tail);
}
