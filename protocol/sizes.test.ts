import { expect, test } from "vitest";
import { formatMib, MIB, parseSize } from "./sizes.ts";

test.for([
  ["512M", 512],
  ["512mb", 512],
  ["4g", 4096],
  ["4Gi", 4096],
  ["4GiB", 4096],
  [" 1.5 GB ", 1536],
  [".5t", 524_288],
  ["2048k", 2],
  ["0", 0],
] as const)("%j is %d MiB", ([text, mib]) => {
  expect(parseSize(text)).toBe(mib * MIB);
});

test("a bare number could be bytes or gigabytes", () => {
  expect(["4", "4096", "1.5"].map(parseSize)).toEqual(["noUnit", "noUnit", "noUnit"]);
});

test.for(["", "G", "-1G", "1,5G", "1e3M", "4 gigs", "4G 512M", "4b"])("%j is no size", (text) => {
  expect(parseSize(text)).toBe("unreadable");
});

test("a size that is shown reads back as the same size", () => {
  const sizes = [128, 1000, 1024, 1536, 4097, 2 ** 20, 2 ** 20 + 256, 2 ** 24];
  expect(sizes.map((mib) => parseSize(formatMib(mib)))).toEqual(sizes.map((mib) => mib * MIB));
  expect([512, 1536, 2 ** 21].map(formatMib)).toEqual(["512 MiB", "1.5 GiB", "2 TiB"]);
});
