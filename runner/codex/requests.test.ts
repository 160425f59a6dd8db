import { expect, test } from "vitest";
import { translateRequest } from "./requests.ts";

const elicit = (params) =>
  translateRequest("mcpServer/elicitation/request", { serverName: "desk", message: "?", ...params }, () => undefined);

test("a form's options are read in each of the ways that MCP can spell them", () => {
  const titled = [{ const: "a", title: "Alpha" }];
  const properties = {
    named: { type: "string", enum: ["a"], enumNames: ["Alpha"] },
    one: { type: "string", oneOf: titled },
    many: { type: "array", items: { anyOf: titled }, maxItems: 1 },
  };
  const options = [{ value: "a", label: "Alpha" }];
  expect(elicit({ requestedSchema: { properties } }).fields).toMatchObject([
    { type: "choice", options },
    { type: "choice", options },
    { type: "choices", options, maximum: 1 },
  ]);
});

test("leave to call a tool shows its arguments, and lasts as long as Codex offers", () => {
  const { code, choices } = elicit({
    requestedSchema: {},
    _meta: { persist: ["session"], tool_params: { path: "/a" } },
  });
  expect(code).toContain('"path": "/a"');
  expect(choices.map(({ id }) => id)).toEqual(["accept", "acceptForSession", "decline"]);
  expect(choices[1].reply({})).toEqual({ action: "accept", content: {}, _meta: { persist: "session" } });
});

test("a link that is not a web address is never put to a person", () => {
  expect(() => elicit({ mode: "url", url: "javascript:alert(1)" })).toThrow("url");
});
