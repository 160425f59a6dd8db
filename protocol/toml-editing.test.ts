import { expect, test } from "vitest";
import { readToml } from "./toml.ts";
import { editToml, readTomlValue, tomlValue } from "./toml-editing.ts";

const TEXT = '# Why.\nmodel = "a" # Cheap.\n\n[agents]\n# Shallow.\nmax_depth = 1\n';

test("an edit keeps comments, and puts each key into its own table", () => {
  const edited = editToml(TEXT, [
    { path: ["model"], value: "b" },
    { path: ["notify"], value: ["say", "done"] },
    { path: ["features", "a.b"], value: true },
    { path: ["agents", "enabled"], value: false },
  ]);
  expect(readToml(edited)).toEqual({
    model: "b",
    notify: ["say", "done"],
    agents: { max_depth: 1, enabled: false },
    features: { "a.b": true },
  });
  expect(edited.match(/#.*/g)).toEqual(["# Why.", "# Cheap.", "# Shallow."]);
});

test("a table goes with its last key, and an empty file takes any", () => {
  expect(readToml(editToml(TEXT, [{ path: ["agents", "max_depth"], value: undefined }]))).toEqual({ model: "a" });
  expect(readToml(editToml("", [{ path: ["a", "b", "c", "d"], value: 1 }]))).toEqual({ a: { b: { c: { d: 1 } } } });
});

test.each([['two\nlines "quoted" C:\\dir'], [[{ a: [1, 2.5] }]], [{ "a b": {} }]])(
  "%j is written on one line, and read back",
  (value) => {
    expect(tomlValue(value)).not.toContain("\n");
    expect(readTomlValue(tomlValue(value))).toEqual(value);
    expect(readToml(editToml(TEXT, [{ path: ["model"], value }])).model).toEqual(value);
  },
);

test.each([
  ['a = ["x", # Why.\n "y"]\n', ["y"]],
  ["# Nothing yet.\n", [{ b: 1 }]],
])("a list is set rightly in %j", (text, value) => {
  expect(readToml(editToml(text, [{ path: ["a"], value }]))).toEqual({ a: value });
});
