// What a member has said in a comment, apart from what they quote.

const CODE =
  /^ *(?<fence>`{3,}|~{3,})[\s\S]*?(?:^ *\k<fence>|(?![\s\S]))|^(?: {4}|\t).*|(?<!`)(?<span>`+)(?!`)[^`\n]+\k<span>/gm;
/** Code comes first, since what looks like either of the others is part of it there. */
const NOT_OWN = new RegExp(
  `${CODE.source}|(?<hidden><!--[\\s\\S]*?(?:-->|(?![\\s\\S])))|(?<quotation>^ *>.*\\r?\\n?)`,
  "gm",
);

const POLITE =
  "please|kindly|now|and|then|(?:can|could|would|will) you|do|give (?:it|this)|an?|another|quick|full|code|security";
const REVIEW = new RegExp(`^[\\s,:]*(?:(?:${POLITE})[\\s,]+){0,8}(?:re-?)?review\\b`, "i");

export type Words = {
  text: string;
  quoted: string;
  isAddressed: boolean;
  isForReview: boolean;
};

/** A mention in code addresses nobody. What the page hides is dropped, since a reply that quotes brings it along unseen. */
export function wordsIn(markdown: string, mention: RegExp): Words {
  const quoted = [...markdown.matchAll(NOT_OWN)].map(({ groups }) => groups?.quotation ?? "").join("");
  const own = markdown.replace(NOT_OWN, (whole, _fence, _span, hidden, quotation) =>
    hidden || quotation ? "" : whole,
  );
  const found = mention.exec(own.replace(CODE, (code) => " ".repeat(code.length)));
  const [start, end] = found ? [found.index, found.index + found[0].length] : [0, 0];
  const [before, after] = [own.slice(0, start), own.slice(end)];
  const sentence = `${before.split(/[.!?\n]/).at(-1)}${after}`;
  return {
    // Further on, a mention may be part of a sentence, or be somebody else's.
    text: (before.trim() ? own : after.replace(/^[,:]/, "")).trim(),
    quoted: quoted.trim(),
    isAddressed: found !== null,
    isForReview: [after, sentence, before].some((part) => REVIEW.test(part)),
  };
}

/** For the data that goes with a request. */
export const quotationIn = ({ quoted }: Pick<Words, "quoted">): string => quoted && `The request quotes:\n${quoted}`;
