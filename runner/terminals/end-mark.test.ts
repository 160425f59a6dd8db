import { expect, test } from "vitest";
import { EndMark } from "./end-mark.ts";

test("the output and the status come out whole wherever the bytes are split", () => {
  const printed = Buffer.from("text \xff binary \xff", "latin1");
  for (let split = 0; split < printed.length + 18; split++) {
    const mark = new EndMark();
    const all = Buffer.concat([printed, Buffer.from(`\xff${mark.token}042`, "latin1")]);
    const parts = [all.subarray(0, split), all.subarray(split)].map((part) => mark.sift(part));
    expect(Buffer.concat(parts.map(({ output }) => output))).toEqual(printed);
    expect(parts[1].status).toBe(42);
  }
});
