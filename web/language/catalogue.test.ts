import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { chinese } from "./zh/catalogue.ts";

const root = path.join(import.meta.dirname, "../..");
const zh = path.join(import.meta.dirname, "zh");

const blanksOf = (form: string): string[] => [...new Set(form.match(/\{\w+\}/g))].sort();

test("every text in the catalogue is used", () => {
  const source = fs
    .globSync(["web/**/*.{ts,tsx}", "protocol/*.ts"], { cwd: root, exclude: ["web/language/zh/**", "**/*.test.ts"] })
    .map((file) => fs.readFileSync(path.join(root, file), "utf8"))
    .join("\n");
  const isUsed = (text: string): boolean => source.includes(JSON.stringify(text)) || source.includes(`'${text}'`);
  expect(Object.keys(chinese).filter((text) => !isUsed(text))).toEqual([]);
});

test("no text is translated in two ways", async () => {
  const merged: Record<string, string> = chinese;
  const overruled: string[] = [];
  for (const file of fs.readdirSync(zh).filter((name) => !["catalogue.ts", "problems.ts"].includes(name))) {
    const [part] = Object.values<Record<string, string>>(await import(path.join(zh, file)));
    for (const [text, translation] of Object.entries(part)) {
      if (merged[text] !== translation) overruled.push(`${file}: ${text}: ${translation}, not ${merged[text]}`);
    }
  }
  expect(overruled).toEqual([]);
});

test("a translation has one form, with the blanks of the English", () => {
  const faulty = Object.entries(chinese).filter(
    ([text, translation]) => translation.includes("|") || blanksOf(text).join() !== blanksOf(translation).join(),
  );
  expect(faulty).toEqual([]);
});
