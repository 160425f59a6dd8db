/** What a typed number stands for. A price is in dollars for a million tokens. */
export type Measure = "dollars" | "price" | "tokens" | "turns";

export type Reading =
  | { value: number }
  | { fault: "unreadable" | "fraction" }
  | { fault: "ambiguous"; readings: [number, number] }
  | { fault: "range"; least: number; most: number };

const DOLLARS = { sign: /^(us)?\$|(\$|usd|dollars?|美元)$/, isWhole: false, least: 0, most: 1e9 };

const MEASURES: Record<Measure, { sign: RegExp; isWhole: boolean; least: number; most: number }> = {
  dollars: DOLLARS,
  price: DOLLARS,
  tokens: { sign: /tokens?$/, isWhole: true, least: 0, most: 1e15 },
  turns: { sign: /(turns?|轮)$/, isWhole: true, least: 1, most: 1e6 },
};

const POWERS = new Map(
  Object.entries({ "": 0, k: 3, thousand: 3, 万: 4, m: 6, million: 6, 亿: 8, b: 9, bn: 9, billion: 9 }),
);

const PLAIN = /^(\d+\.?\d*|\.\d+)$/;
const GROUPED = /^[1-9]\d{0,2}([, '_]\d{3})+(\.\d*)?$/;

/** Much of the world swaps the comma and the point. Where that would give another likely number, no guess is made. */
function isAmbiguous(digits: string, measure: Measure, power: number): boolean {
  if (/^\d+,\d+$/.test(digits)) return !GROUPED.test(digits) || measure === "price" || power > 0;
  if (power > 0 || measure === "price" || !/^[1-9]\d{0,2}\.\d{3}$/.test(digits)) return false;
  return MEASURES[measure].isWhole || digits.endsWith("0");
}

/** Reads a number as people type it: "1,000,000", "$2.50", "2M". */
export function readAmount(text: string, measure: Measure): Reading {
  const { sign, isWhole, least, most } = MEASURES[measure];
  const bare = text.normalize("NFKC").toLowerCase().trim().replace(sign, "").trim();
  const [, digits = "", suffix = ""] = bare.match(/^([\d.,'_ ]*[\d.]) ?(\p{L}*)$/u) ?? [];
  const power = POWERS.get(suffix);
  if (power === undefined) return { fault: "unreadable" };
  // Multiplying would make 1.1M a little more than 1,100,000.
  const scaled = (number: string): number => Number(`${number}e${power}`);

  if (isAmbiguous(digits, measure, power))
    return { fault: "ambiguous", readings: [scaled(digits.replace(",", ".")), scaled(digits.replace(/\D/, ""))] };
  if (!PLAIN.test(digits) && !GROUPED.test(digits)) return { fault: "unreadable" };
  const value = scaled(digits.replace(/[^\d.]/g, ""));
  if (isWhole && !Number.isInteger(value)) return { fault: "fraction" };
  return value < least || value > most ? { fault: "range", least, most } : { value };
}

/** Text that `readAmount` reads as the same number. */
export function writeAmount(value: number, measure: Measure): string {
  // A phone's field has no room for nine digits.
  if (measure === "tokens" && value >= 1e6 && value % 1e4 === 0) return `${value / 1e6}M`;
  const minimumFractionDigits = Number.isInteger(value) ? 0 : 2;
  const useGrouping = measure !== "price";
  return value.toLocaleString("en", { useGrouping, minimumFractionDigits, maximumFractionDigits: 20 });
}

/** Nothing for an empty or a faulty text. */
export function amountOrNothing(text: string, measure: Measure): number | undefined {
  const reading = readAmount(text, measure);
  return "value" in reading ? reading.value : undefined;
}
