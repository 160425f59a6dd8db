import { expect, test, vi } from "vitest";
import { membersOf } from "../reference/shapes.ts";
import { argumentsIn, entryOf, membersIn } from "./arguments.ts";
import { readSchema } from "./schema.ts";

vi.mock("../language/language.ts", () => ({ language: "en" }));

const members = membersIn(
  readSchema({
    properties: {
      count: { type: "integer", minimum: 1, default: 3 },
      note: { anyOf: [{ type: "string" }, { type: "null" }], default: null },
      level: { oneOf: [{ const: 1 }, { const: 2 }] },
      people: { type: "array", items: { $ref: "#/$defs/person" } },
      owner: { $ref: "#/$defs/person" },
      labels: { type: "object" },
      urgent: { type: "boolean" },
    },
    required: ["urgent"],
    $defs: { person: { type: "object", properties: { name: { type: "string" } }, required: ["name"] } },
  }),
);
const untouched = members.map(({ control }) => entryOf(control));

test("each argument gets the simplest control, and an untouched form sends only defaults and what is required", () => {
  const kinds = members.map(({ control }) => control.kind);
  expect(kinds).toEqual(["integer", "text", "choice", "list", "group", "json", "boolean"]);
  expect(argumentsIn(members, untouched)).toEqual({ count: 3, urgent: false });
});

test("what is entered is sent in its type", () => {
  const entries = [{}, { text: "7" }, { text: "2" }, { parts: [{ parts: [{ text: "Ada" }] }] }, untouched[4] ?? {}];
  expect(argumentsIn(members, [...entries, { text: '{"a":1}' }, { text: "true" }])).toEqual({
    note: "7",
    level: 2,
    people: [{ name: "Ada" }],
    labels: { a: 1 },
    urgent: true,
  });
});

test.each([
  [0, { text: "1.5" }, "count must be a whole number."],
  [0, { text: "0" }, "count must be at least 1."],
  [3, { parts: [{}] }, "people 1 › name needs a value."],
  [5, { text: "{" }, "labels must be JSON."],
])("a faulty field is named: %#", (index, entry, message) => {
  expect(() => argumentsIn(members, untouched.with(index, entry))).toThrow(message);
});

test("a schema that is malformed or refers to itself can still be shown", () => {
  const loop = { $ref: "#" };
  const schema = readSchema({ properties: { a: null, b: { anyOf: 1, enum: "x" }, c: loop, d: loop }, required: 5 });
  expect(membersOf(schema).map(({ name }) => name)).toEqual(["a", "b", "c", "d"]);
  expect(membersIn(schema).map(({ control }) => control.kind)).toEqual(["json", "json", "group", "group"]);
});
