import { contained } from "../../protocol/markdown.ts";
import { type Words, wordsIn } from "../automations/words.ts";

// How people address Slipway in a forge, and how it keeps from addressing anybody, itself least of all.

const MENTION = /(?<![\w/@.-])@slipway(?![\w/-]|\.\w)/i;
const OWN = "<!-- slipway:";

/** A token's comments carry the name of a person, who may well be a linked member. */
export const isOwn = (body: string): boolean => body.startsWith(OWN);

export const markOf = (id: string): string => `${OWN}${id} -->`;

export const wordsOf = (body: string): Words => wordsIn(body, MENTION);

export const isAddressed = (body: string): boolean => MENTION.test(body) && !isOwn(body) && wordsOf(body).isAddressed;

export const withoutMark = (body: string): string => (isOwn(body) ? body.slice(body.indexOf("\n") + 1).trim() : body);

/** A model's Markdown that notifies nobody. A joiner, which has no width, follows each @ outside code. */
export const withoutMentions = (markdown: string): string =>
  contained(markdown, (line) =>
    line.replace(/(\\`|(?<!`)(`+)(?!`)[^`]+\2|https?:\S+)|(?<!\w)@(?=\w)/g, (_, kept?: string) => kept ?? "@\u2060"),
  );
