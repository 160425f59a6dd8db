import { expect, test } from "vitest";
import { place } from "./placement.ts";

const claim = (work, { needs = null, holder = null } = {}) => ({ work, needs, holder });

test("work goes to the roomiest runner that can do it", () => {
  const claims = [claim("held", { holder: "a" }), claim("free"), claim("pinned", { needs: "a" })];
  const { grants } = place(
    claims,
    new Map([
      ["a", 2],
      ["b", 2],
    ]),
  );
  expect([...grants]).toEqual([
    ["free", "b"],
    ["pinned", "a"],
  ]);
});

test("what does not fit waits in order, and the runner is asked for that many places", () => {
  const { grants, waits, shortages } = place(
    ["one", "two", "three"].map((work) => claim(work)),
    new Map([["a", 1]]),
  );
  expect([...grants.keys()]).toEqual(["one"]);
  expect(waits.get("three")).toContain("Number 2 in line");
  expect([...shortages]).toEqual([["a", 2]]);
});

test("work whose runner is away does not hold up the rest", () => {
  const { grants, waits } = place([claim("stuck", { needs: "away" }), claim("next")], new Map([["a", 1]]));
  expect(waits.get("stuck")).toContain("not connected");
  expect(grants.get("next")).toBe("a");
});
