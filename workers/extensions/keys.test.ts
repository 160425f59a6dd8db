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

test("one key gets one name, and two keys two", () => {
  const [one, other] = ["a", "b"].map((letter) => `ghp_${letter.repeat(36)}`);
  const names = ["GITHUB_TOKEN", "GITHUB_TOKEN_2", "GITHUB_TOKEN"].map(named);
  expect(new FoundKeys().takeFromText([one, other, one].join(" "), "AGENTS.md")).toBe(names.join(" "));
});
