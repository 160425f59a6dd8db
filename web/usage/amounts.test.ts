import { expect, test } from "vitest";
import { type Measure, readAmount, writeAmount } from "./amounts.ts";

test.each<[string, Measure, number]>([
  ["1,000,000", "tokens", 1e6],
  ["1 000 000 tokens", "tokens", 1e6],
  ["2M", "tokens", 2e6],
  ["1.1 million", "tokens", 1_100_000],
  ["1.250k", "tokens", 1250],
  ["５００万", "tokens", 5e6],
  ["0", "tokens", 0],
  [" $2.50 ", "dollars", 2.5],
  ["$ 1,500", "dollars", 1500],
  ["1,234.56 USD", "dollars", 1234.56],
  ["$1.250", "price", 1.25],
  [".075", "price", 0.075],
  ["3", "turns", 3],
])("%j is read as %s: %d", (text, measure, value) => {
  expect(readAmount(text, measure)).toEqual({ value });
});

test.each<[string, Measure, number, number]>([
  ["2,50", "dollars", 2.5, 250],
  ["1.500", "dollars", 1.5, 1500],
  ["1.000", "tokens", 1, 1000],
  ["1,5M", "tokens", 1.5e6, 15e6],
  ["1,250", "price", 1.25, 1250],
  ["0,125", "price", 0.125, 125],
])("%j as %s could be %d or %d", (text, measure, ...readings) => {
  expect(readAmount(text, measure)).toEqual({ fault: "ambiguous", readings });
});

test.each<[string, Measure, string]>([
  ["", "dollars", "unreadable"],
  ["-5", "dollars", "unreadable"],
  ["€5", "dollars", "unreadable"],
  ["$5", "tokens", "unreadable"],
  ["1e6", "tokens", "unreadable"],
  ["1,00,000", "tokens", "unreadable"],
  ["1.234,56", "dollars", "unreadable"],
  ["5 apples", "tokens", "unreadable"],
  ["2.5", "turns", "fraction"],
  ["0", "turns", "range"],
  ["2B", "dollars", "range"],
])("%j is refused as %s: %s", (text, measure, fault) => {
  expect(readAmount(text, measure)).toMatchObject({ fault });
});

const FRACTIONS = [0, 0.0000001, 0.075, 1.125, 1.5, 1250, 1234.5, 1e9];

test.each<[Measure, number[]]>([
  ["dollars", FRACTIONS],
  ["price", FRACTIONS],
  ["tokens", [0, 4500, 1_010_000, 1_234_567, 2e8, 1e15]],
])("what is written as %s is read back unchanged", (measure, values) => {
  for (const value of values) expect(readAmount(writeAmount(value, measure), measure)).toEqual({ value });
});
