import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { LOCK_FILE } from "./ecosystems.ts";
import { propose } from "./proposal.ts";

const surveyOf = (files: Record<string, string>, prefix = "") => ({
  prefix,
  files: Object.keys(files),
  read: async (file) => files[file],
});
const manifest = (more = {}) => JSON.stringify({ scripts: { test: "vitest", lint: "eslint --fix" }, ...more });

test.each([
  ["npm", { "package.json": manifest(), "package-lock.json": "" }, "npm ci", "CI=true npm run test"],
  ["npm", { "package.json": `\uFEFF${manifest()}` }, "npm install --no-package-lock", "CI=true npm run test"],
  [
    "pnpm",
    { "package.json": manifest({ packageManager: "pnpm@9.1.0+sha512.ab" }), "pnpm-lock.yaml": "" },
    "--global pnpm@9.1.0\n",
    "CI=true pnpm run test",
  ],
  [
    "Yarn",
    { "package.json": manifest(), "yarn.lock": "# yarn lockfile v1" },
    "yarn install --frozen-lockfile",
    "CI=true yarn run test",
  ],
  [
    "Yarn",
    { "package.json": manifest({ packageManager: "yarn@4.1.0" }), "yarn.lock": "__metadata:" },
    "yarn install --immutable",
    "CI=true yarn run test",
  ],
  ["Bun", { "package.json": manifest(), "bun.lockb": "" }, "bun install --frozen-lockfile", "CI=true bun run test"],
  ["uv", { "pyproject.toml": "", "uv.lock": 'name = "pytest"' }, "uv sync --frozen", ".venv/bin/python -m pytest"],
  ["Poetry", { "pyproject.toml": "", "poetry.lock": "pytest" }, "poetry install", "~/.venv/bin/python -m pytest"],
  [
    "pip",
    { "requirements.txt": "flask", "tests/a.py": "" },
    "pip install --requirement requirements.txt pytest",
    "~/.venv/bin/python -m pytest",
  ],
  [
    "pip",
    { "requirements/base.txt": "django", "manage.py": "" },
    "requirements/base.txt\n",
    "~/.venv/bin/python manage.py test",
  ],
  [
    "uv",
    {
      "pyproject.toml": "[project.optional-dependencies]\ndev = []\n[dependency-groups]\ntests = []",
      "uv.lock": "",
      "tests/a.py": "",
    },
    "uv sync --frozen --extra dev --group tests",
    ".venv/bin/python -m unittest discover --start-directory tests",
  ],
  [
    "pip",
    { "pyproject.toml": '[project]\n[project.optional-dependencies]\ntest = ["pytest"]' },
    "--editable '.[test]'",
    "~/.venv/bin/python -m pytest",
  ],
  ["Cargo", { "Cargo.toml": "", "Cargo.lock": "" }, "--locked", "cargo test --workspace"],
  ["Go", { "go.mod": "" }, "go mod download", "go test ./..."],
  ["Maven", { "pom.xml": "", mvnw: "", "core/pom.xml": "" }, "sh mvnw", "sh mvnw --batch-mode test"],
  ["Gradle", { "build.gradle.kts": "" }, "gradle --no-daemon", "gradle --no-daemon test"],
  ["Bundler", { Gemfile: "", "Gemfile.lock": "", "spec/a.rb": "" }, "bundle install", "bundle exec rspec"],
])("%s is recognised from %o", async (tool, files, command, check) => {
  const { found, setup, maintenance, checks } = await propose([surveyOf(files)]);
  expect(found.map((each) => each.tool)).toEqual([tool]);
  expect(setup).toContain(command);
  expect(checks.at(-1)).toBe(check);
  expect(checks.join()).not.toContain("lint");
  expect(spawnSync("bash", ["-n"], { input: setup + maintenance }).status).toBe(0);
  expect(found[0].file).toMatch(new RegExp(LOCK_FILE));
});

test("the package manager that a project names beats a stray lock file", async () => {
  const files = {
    "package.json": manifest({ packageManager: "npm@11.0.0" }),
    "yarn.lock": "",
    "package-lock.json": "",
  };
  expect((await propose([surveyOf(files)])).setup).toBe("npm ci\n");
});

test("projects are found in folders and in other repositories, but not among examples", async () => {
  const app = surveyOf({ "it's $(here)/go.mod": "", "examples/a/Cargo.toml": "", "README.md": "" });
  const { setup, checks } = await propose([app, surveyOf({ "Cargo.toml": "" }, "../lib/")]);
  expect(setup).toBe(
    "pushd './it'\\''s $(here)'\ngo mod download\npopd\n\npushd ../lib\ncargo test --workspace --no-run\npopd\n",
  );
  expect(checks.at(-1)).toBe("cd ../lib && cargo test --workspace");
});

test("a repository with nothing to install gets no proposal", async () => {
  expect(await propose([surveyOf({ "pyproject.toml": "[tool.ruff]" })])).toEqual({
    found: [],
    setup: "",
    maintenance: "",
    checks: [],
  });
});

test("a folder within a project is one of its own only if it has a lock file", async () => {
  const files = ["package-lock.json", "client/package-lock.json", "packages/a/package.json", "go.mod", "api/go.mod"];
  const { found } = await propose([surveyOf(Object.fromEntries(files.map((file) => [file, ""])))]);
  expect(found.map(({ file }) => file)).toEqual([
    "package-lock.json",
    "go.mod",
    "api/go.mod",
    "client/package-lock.json",
  ]);
});

test.each([
  ["ng test --watch=false", 1],
  ["eslint --fix-dry-run", 1],
  ["jest --watchAll", 0],
])("the script %s gives %i checks", async (test, count) => {
  const { checks } = await propose([surveyOf({ "package.json": JSON.stringify({ scripts: { test } }) })]);
  expect(checks).toHaveLength(count);
});
