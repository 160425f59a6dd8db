/** One directory of a repository. */
export type Project = {
  has(file: string): boolean;
  /** Empty for a file that it does not have, or that no row lists. */
  read(file: string): string;
  /** For what has to be kept apart from other directories', such as a virtual environment. */
  suffix: string;
};

export type Ecosystem = {
  tool: string;
  /** Of the rows of one language, a directory gets the first that fits. */
  language: string;
  /** Any of these makes it fit, and a change to one calls for maintenance. */
  files: string[];
  /** Other files that its commands depend on. */
  reads?: string[];
  fits?(project: Project): boolean;
  /** Once, before `install`. What it exports lasts. */
  prepare?(project: Project): string[];
  /** Also the maintenance script. */
  install(project: Project): string[];
  checks(project: Project): string[];
};

type Manifest = { packageManager?: unknown; scripts?: Record<string, unknown> };

function manifestOf(project: Project): Manifest {
  try {
    return JSON.parse(project.read("package.json").trim()) ?? {};
  } catch {
    return {};
  }
}

/** What package.json's `packageManager` names, such as `pnpm@9.1.0`. */
const managerOf = (project: Project): string | undefined =>
  String(manifestOf(project).packageManager).match(/^(npm|pnpm|yarn|bun)@\d[\w.-]*/)?.[0];

function javaScript(tool: string, command: string, row: Pick<Ecosystem, "files" | "prepare" | "install">): Ecosystem {
  return {
    tool,
    language: "JavaScript",
    reads: ["package.json"],
    fits: (project) => managerOf(project)?.startsWith(`${command}@`) ?? true,
    checks(project) {
      const { scripts } = manifestOf(project);
      const isReal = (script: unknown): boolean =>
        typeof script === "string" && !/no test specified|--(fix|write|watch(All)?)(?![\w-]|=false)/.test(script);
      return ["lint", "typecheck", "test"]
        .filter((name) => isReal(scripts?.[name]))
        .map((name) => `CI=true ${command} run ${name}`);
    },
    ...row,
  };
}

const fromNpm = (command: string) => (project: Project) => {
  const pinned = managerOf(project);
  return [pinned ? `npm install --global ${pinned}` : `command -v ${command} || npm install --global ${command}`];
};

const isYarnClassic = (project: Project): boolean => !project.read("yarn.lock").includes("__metadata:");

const REQUIREMENTS = [
  ...["", "-dev", "-test", "_dev", "_test"].map((kind) => `requirements${kind}.txt`),
  ...["base", "dev", "test"].map((kind) => `requirements/${kind}.txt`),
];
const PYTHON_FILES = ["pyproject.toml", ...REQUIREMENTS];
const PYTEST_FILES = ["pytest.ini", "conftest.py", "tests/conftest.py"];

const namesPytest = (project: Project, files: string[]): boolean =>
  files.some((file) => /\bpytest\b/.test(project.read(file)));

/** With pip nothing says what tests need, and pytest also runs those of unittest. */
const pipNeedsPytest = (project: Project): boolean =>
  namesPytest(project, PYTHON_FILES) ||
  PYTEST_FILES.some(project.has) ||
  (project.has("tests") && !project.has("manage.py"));

function pythonChecks(project: Project, environment: string, hasPytest: boolean): string[] {
  const python = `${environment}/bin/python`;
  if (hasPytest) return [`${python} -m pytest`];
  if (project.has("manage.py")) return [`${python} manage.py test`];
  return project.has("tests") ? [`${python} -m unittest discover --start-directory tests`] : [];
}

/** The extras, or the groups, of pyproject.toml that tests are likely to need. */
function forTests(project: Project, table: "project.optional-dependencies" | "dependency-groups"): string[] {
  const section =
    project
      .read("pyproject.toml")
      .split(/^\[/m)
      .find((each) => each.startsWith(`${table}]`)) ?? "";
  return ["dev", "test", "tests"].filter((name) => new RegExp(`^${name}\\s*=`, "m").test(section));
}

const groupFlags = (project: Project): string[] =>
  forTests(project, "dependency-groups").map((name) => `--group ${name}`);
const extraFlags = (project: Project, flag: string): string[] =>
  forTests(project, "project.optional-dependencies").map((name) => `${flag} ${name}`);

/** Outside the repository, which may not ignore it. */
const venvOf = ({ suffix }: Project): string => `~/.venv${suffix}`;
const venv = (project: Project): string[] => [
  `python3 -m venv ${venvOf(project)}`,
  `source ${venvOf(project)}/bin/activate`,
];
const fromPypi = (command: string): string =>
  `command -v ${command} || { python3 -m venv ~/.${command} && ~/.${command}/bin/pip install ${command} && ln -s ~/.${command}/bin/${command} ~/.local/bin; }`;

function pipTargets(project: Project): string[] {
  const lists = REQUIREMENTS.filter(project.has).map((file) => `--requirement ${file}`);
  const extras = forTests(project, "project.optional-dependencies");
  const isPackage = project.has("setup.py") || /^\[(project|build-system)\]/m.test(project.read("pyproject.toml"));
  const own = isPackage ? [`--editable '.${extras.length > 0 ? `[${extras}]` : ""}'`] : [];
  return [...lists, ...own, ...groupFlags(project)];
}

const PYTHON = { language: "Python", reads: PYTHON_FILES };

const maven = (project: Project): string => `${project.has("mvnw") ? "sh mvnw" : "mvn"} --batch-mode`;
const gradle = (project: Project): string => `${project.has("gradlew") ? "bash gradlew" : "gradle"} --no-daemon`;

/** To support another tool, add a row. */
export const ECOSYSTEMS: Ecosystem[] = [
  javaScript("pnpm", "pnpm", {
    files: ["pnpm-lock.yaml"],
    prepare: fromNpm("pnpm"),
    install: () => ["CI=true pnpm install --frozen-lockfile"],
  }),
  javaScript("Yarn", "yarn", {
    files: ["yarn.lock"],
    prepare: (project) =>
      isYarnClassic(project) || !managerOf(project)
        ? fromNpm("yarn")(project)
        : ["npm install --global --force corepack", "export COREPACK_ENABLE_DOWNLOAD_PROMPT=0"],
    install: (project) => [`yarn install ${isYarnClassic(project) ? "--frozen-lockfile" : "--immutable"}`],
  }),
  javaScript("Bun", "bun", {
    files: ["bun.lock", "bun.lockb"],
    prepare: fromNpm("bun"),
    install: () => ["bun install --frozen-lockfile"],
  }),
  javaScript("npm", "npm", { files: ["package-lock.json", "npm-shrinkwrap.json"], install: () => ["npm ci"] }),
  {
    ...javaScript("npm", "npm", { files: ["package.json"], install: () => ["npm install --no-package-lock"] }),
    fits: () => true,
  },
  {
    ...PYTHON,
    tool: "uv",
    files: ["uv.lock"],
    // `uv run` knows no other place than .venv, which ignores itself.
    prepare: () => [fromPypi("uv"), "uv venv", "source .venv/bin/activate"],
    install: (project) => [["uv sync --frozen", ...extraFlags(project, "--extra"), ...groupFlags(project)].join(" ")],
    checks: (project) => pythonChecks(project, ".venv", namesPytest(project, ["uv.lock"])),
  },
  {
    ...PYTHON,
    tool: "Poetry",
    files: ["poetry.lock"],
    prepare: (project) => [fromPypi("poetry"), ...venv(project)],
    install: (project) => [
      [`VIRTUAL_ENV=${venvOf(project)} poetry install --no-interaction`, ...extraFlags(project, "--extras")].join(" "),
    ],
    checks: (project) => pythonChecks(project, venvOf(project), namesPytest(project, ["poetry.lock"])),
  },
  {
    ...PYTHON,
    tool: "pip",
    files: [...PYTHON_FILES, "setup.py"],
    fits: (project) => pipTargets(project).length > 0,
    prepare: (project) => [...venv(project), ...(groupFlags(project).length > 0 ? ["pip install 'pip>=25.1'"] : [])],
    install: (project) => [
      [
        `${venvOf(project)}/bin/pip install`,
        ...pipTargets(project),
        ...(pipNeedsPytest(project) ? ["pytest"] : []),
      ].join(" "),
    ],
    checks: (project) => pythonChecks(project, venvOf(project), pipNeedsPytest(project)),
  },
  {
    tool: "Cargo",
    language: "Rust",
    files: ["Cargo.lock", "Cargo.toml"],
    install: (project) => [`cargo test --workspace --no-run${project.has("Cargo.lock") ? " --locked" : ""}`],
    checks: () => ["cargo test --workspace"],
  },
  {
    tool: "Go",
    language: "Go",
    files: ["go.sum", "go.mod"],
    install: () => ["go mod download"],
    checks: () => ["go vet ./...", "go test ./..."],
  },
  {
    tool: "Maven",
    language: "Java",
    files: ["pom.xml"],
    install: (project) => [`${maven(project)} -DskipTests package`],
    checks: (project) => [`${maven(project)} test`],
  },
  {
    tool: "Gradle",
    language: "Java",
    files: ["gradle.lockfile", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"],
    install: (project) => [`${gradle(project)} testClasses`],
    checks: (project) => [`${gradle(project)} test`],
  },
  {
    tool: "Bundler",
    language: "Ruby",
    files: ["Gemfile.lock", "Gemfile"],
    prepare: () => ["export BUNDLE_PATH=~/.bundle/gems"],
    install: (project) => [`${project.has("Gemfile.lock") ? "BUNDLE_FROZEN=true " : ""}bundle install`],
    checks: (project) =>
      project.has("spec") ? ["bundle exec rspec"] : project.has("Rakefile") ? ["bundle exec rake test"] : [],
  },
];

const lockFiles = new Set(ECOSYSTEMS.flatMap(({ files }) => files));

/** Matches their paths, as an extended regular expression. */
export const LOCK_FILE = `(^|/)(${[...lockFiles].join("|").replaceAll(".", "\\.")})$`;
