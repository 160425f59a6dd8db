import { expect, test } from "vitest";
import { EnvironmentSpec } from "../../protocol/environment-spec.ts";
import { resolve } from "./resolve.ts";

const spec = EnvironmentSpec.parse({
  repositories: [{ url: "http://plain.test/a.git" }],
  variables: { VERSIONED: "v" },
});
const value = (scope, kind, name) => ({
  scope,
  kind,
  name,
  value: `${scope} ${kind}`,
  hosts: ["a.test"],
  placeholder: "placeholder",
});

const values = [
  ...["personal", "team", "environment"].flatMap((scope) => [
    value(scope, "variable", "A"),
    value(scope, "setup", "S"),
  ]),
  value("team", "variable", "VERSIONED"),
  value("team", "network", "N"),
  value("team", "network", "SHADOWED"),
  value("personal", "variable", "SHADOWED"),
];

test("a task gets the nearest scope's values, a placeholder for a network secret, and no setup secret", () => {
  expect(resolve(values, spec, false)).toEqual({
    variables: { A: "personal variable", N: "placeholder", SHADOWED: "personal variable" },
    networkSecrets: [{ name: "N", placeholder: "placeholder", value: "team network", hosts: ["a.test"] }],
    setupSecrets: {},
    repositoryTokens: {},
  });
});

test("a build takes nothing of a person's that its snapshot could keep", () => {
  const { variables, setupSecrets } = resolve(values, spec, true);
  expect([variables.A, variables.SHADOWED, setupSecrets]).toEqual([
    "environment variable",
    "placeholder",
    { S: "personal setup" },
  ]);
});

test("a repository token goes without TLS only to an address that the environment names", () => {
  const { repositoryTokens } = resolve(
    ["plain.test", "forge.test:443"].map((host) => value("team", "repository", host)),
    spec,
    false,
  );
  expect(Object.keys(repositoryTokens)).toEqual(["https://plain.test", "http://plain.test", "https://forge.test"]);
});
