import { expect, test } from "vitest";
import { FoundKeys } from "./keys.ts";

const named = (name: string): string => `\${${name}}`;

test("a server's keys are found in its arguments, variables, headers and address, and its other values stay", () => {
  const keys = new FoundKeys();
  const env = {
    DATABASE_URL: "postgres://me:secret-1@db/app",
    KEY_FILE: "/home/me/key",
    TOKEN: named("MINE"),
    LEVEL: "verbose",
  };
  const args = ["--api-key", "secret-2", "--token=secret-3", "--port", "808080"];
  expect(keys.takeFromTransport("a", { type: "stdio", command: "a", args, env })).toMatchObject({
    args: ["--api-key", named("MCP_A_API_KEY"), `--token=${named("MCP_A_TOKEN")}`, "--port", "808080"],
    env: { ...env, DATABASE_URL: named("MCP_A_DATABASE_URL") },
  });
  const headers = { Authorization: "Bearer secret-4", "X-Region": "europe" };
  expect(
    keys.takeFromTransport("b", {
      type: "http",
      url: "https://b.test:8443/mcp?team=slipway&apiKey=secret%2B5",
      headers,
    }),
  ).toMatchObject({
    url: `https://b.test:8443/mcp?team=slipway&apiKey=${named("MCP_B_APIKEY")}`,
    headers: { ...headers, Authorization: `Bearer ${named("MCP_B_AUTHORIZATION")}` },
  });
  expect(keys.secrets.slice(-2)).toMatchObject([
    { value: "secret+5", hosts: ["b.test:8443"] },
    { value: "secret-4", hosts: ["b.test:8443"] },
  ]);
});

test.each([
  [["--header", "Authorization: Bearer secret-1"], {}],
  [["run", "-e", "API_KEY=secret-1"], {}],
  [["https://a.test/mcp?exaApiKey=secret-1"], {}],
  [[], { PGPASSWORD: "secret-1" }],
  [[], { AWS_SECRET_ACCESS_KEY: "/secret-1" }],
  [[], { HEADERS: '{"Authorization":"Bearer secret-1234567890"}' }],
])("the key in %j %j is taken out", (args, env) => {
  const keys = new FoundKeys();
  expect(JSON.stringify(keys.takeFromTransport("a", { type: "stdio", command: "a", args, env }))).not.toContain(
    "secret-1",
  );
  expect(keys.secrets).toMatchObject([{ value: expect.stringMatching(/^\/?secret-1\d*$/) }]);
});

test("a key keeps one name, takes none from another value, and is not mistaken for an example", () => {
  const [one, other] = ["a", "b"].map((letter) => `ghp_${`${letter}12345678`.repeat(4)}`);
  const example = `ghp_${"x".repeat(36)}`;
  const keys = new FoundKeys([["GITHUB_TOKEN", other]]);
  expect(keys.takeFromTable({ notify: [one, other, one, example] }).notify).toEqual([
    ...["GITHUB_TOKEN_2", "GITHUB_TOKEN", "GITHUB_TOKEN_2"].map(named),
    example,
  ]);
});
