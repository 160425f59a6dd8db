import type { ChangedFile } from "../../protocol/changes.ts";

// Which files have a say in whether a task passes. A reviewer is shown these, and a workflow needs their confirmation.

const WORKFLOW =
  /^(\.(github|gitea|forgejo)\/(workflows|actions)\/|\.(circleci|buildkite|woodpecker|gitlab\/ci)\/|(\.gitlab-ci|\.travis|\.drone|\.woodpecker|azure-pipelines|bitbucket-pipelines)\.ya?ml$|Jenkinsfile$)/;

const TEST =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|e2e|testdata)\/|[._-](test|spec)s?\.\w+$|(^|\/)(test_[^/]+|tests?\.\w+)$|[a-z\d](Test|Spec|IT)s?\.\w+$|\.snap$/;

const CONFIGURATION = [
  /^(package|biome|deno|tsconfig.*)\.jsonc?$/,
  /^(vitest|vite|jest|playwright|cypress|karma|eslint|prettier|stylelint)\.(config|conf|workspace)\./,
  /^\.(eslint|prettier|mocharc|nycrc|coveragerc|flake8|pylintrc|rspec|rubocop|golangci|pre-commit-config|npmrc)/,
  /^(pyproject|Cargo|ruff|clippy|rustfmt)\.toml$/,
  /^(pytest|tox|mypy)\.ini$|^setup\.cfg$|^(conftest|noxfile)\.py$/,
  /^(GNUm|[Mm])akefile$|^([Jj]ust|Rake)file$|^(pom|phpunit)\.xml|\.gradle(\.kts)?$|^CMakeLists\.txt$/,
];

const STARTS_SCRIPT =
  /(?:^|[;&|(\n])\s*(?:(?:(?:ba|z)?sh|source|\.|node|python3?|ruby|perl|tsx)\s+(?:-\S+\s+)*)?["']?(?:\.\/)?([\w./-]+)/g;

/** `path` is from its repository. */
export const isWorkflow = (path: string): boolean => WORKFLOW.test(path);

/** The files that these commands may run as scripts. */
export const scriptsOf = (checks: string[]): Set<string> =>
  new Set(checks.flatMap((command) => [...command.matchAll(STARTS_SCRIPT)].flatMap(([, script]) => script ?? [])));

export function roleOf(path: string, scripts: ReadonlySet<string>): ChangedFile["role"] {
  const name = path.slice(path.lastIndexOf("/") + 1);
  if (isWorkflow(path)) return "workflow";
  if (scripts.has(path) || CONFIGURATION.some((pattern) => pattern.test(name))) return "checks";
  return TEST.test(path) ? "test" : null;
}
