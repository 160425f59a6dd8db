import { contained } from "../../protocol/markdown.ts";

// How people address Slipway in a forge, and how it keeps from addressing anybody, itself least of all.

const MENTION = /(?<![\w/@.-])@slipway(?![\w/-]|\.\w)[,:]?/i;
/** What a forge shows as code or as a quotation, or does not show. */
const NOT_SAID =
  /<!--[\s\S]*?(?:-->|$)|^ *(`{3,}|~{3,})[\s\S]*?(?:^ *\1|(?![\s\S]))|^ *>.*|^(?: {4}|\t).*|(`+)[^`\n]+\2/gm;
const REVIEW =
  /^(?:(?:please|kindly|(?:can|could|would|will) you)[\s,]+)*(?:re-?)?review\b[\s,:.!?]*(?:please\b\W*$)?/i;
const OWN = "<!-- slipway:";

/** A token's comments carry the name of a person, who may well be a linked member. */
export const isOwn = (body: string): boolean => body.startsWith(OWN);

export const markOf = (id: string): string => `${OWN}${id} -->`;

/** What is asked of Slipway, if the text addresses it. */
export function requestIn(body: string): string | undefined {
  const said = body.replace(NOT_SAID, (hidden) => " ".repeat(hidden.length));
  const mention = isOwn(body) ? null : MENTION.exec(said);
  if (!mention) return undefined;
  return `${body.slice(0, mention.index)}${body.slice(mention.index + mention[0].length).replace(/^ /, "")}`.trim();
}

/** What a review is to look for besides, if the request is for one. */
export function focusIn(request: string): string | undefined {
  const asking = REVIEW.exec(request.replace(/^(?: *>.*\s*)+/, ""));
  if (!asking) return undefined;
  return asking[0].length === asking.input.length ? "" : request;
}

/** A model's Markdown that notifies nobody. A joiner, which has no width, follows each @ outside code. */
export const withoutMentions = (markdown: string): string =>
  contained(markdown, (line) =>
    line.replace(/(\\`|(`+).*?\2|https?:\S+)|(?<!\w)@(?=\w)/g, (_, kept?: string) => kept ?? "@\u2060"),
  );
