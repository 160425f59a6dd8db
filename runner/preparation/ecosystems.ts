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
        typeof script === "string" && !/no test specified|--(fix|write|watch)\b/.test(script);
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

const PYTHON_FILES = ["pyproject.toml", "requirements.txt", "requirements-dev.txt", "requirements-test.txt"];

function python(tool: string, row: Pick<Ecosystem, "files" | "prepare" | "install">): Ecosystem {
  return {
    tool,
    language: "Python",
    reads: PYTHON_FILES,
    checks(project) {
      const hasPytest = [...row.files, ...PYTHON_FILES].some((file) => /\bpytest\b/.test(project.read(file)));
      const check = hasPytest ? "pytest" : project.has("tests") && "unittest discover --start-directory tests";
      return check ? [`${venvOf(project)}/bin/python -m ${check}`] : [];
    },
    ...row,
  };
}

/** Outside the repository, which may not ignore it. */
const venvOf = ({ suffix }: Project): string => `~/.venv${suffix}`;
const venv = (project: Project): string[] => [
  `python3 -m venv ${venvOf(project)}`,
  `source ${venvOf(project)}/bin/activate`,
];
const inVenv = (project: Project, command: string): string => `VIRTUAL_ENV=${venvOf(project)} ${command}`;
const fromPypi = (command: string): string =>
  `command -v ${command} || { python3 -m venv ~/.${command} && ~/.${command}/bin/pip install ${command} && ln -s ~/.${command}/bin/${command} ~/.local/bin; }`;

function pipTargets(project: Project): string[] {
  const lists = PYTHON_FILES.filter((file) => file.endsWith(".txt") && project.has(file)).map(
    (file) => `--requirement ${file}`,
  );
  const pyproject = project.read("pyproject.toml");
  const optional = pyproject.match(/^\[project\.optional-dependencies\][\s\S]*?(?=^\[|(?![\s\S]))/m)?.[0] ?? "";
  const extras = ["dev", "test", "tests"].filter((extra) => new RegExp(`^${extra}\\s*=`, "m").test(optional));
  const isPackage = project.has("setup.py") || /^\[(project|build-system)\]/m.test(pyproject);
  return [...lists, ...(isPackage ? [`--editable '.${extras.length > 0 ? `[${extras}]` : ""}'`] : [])];
}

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
  python("uv", {
    files: ["uv.lock"],
    prepare: (project) => [fromPypi("uv"), `uv venv ${venvOf(project)}`, `source ${venvOf(project)}/bin/activate`],
    install: (project) => [inVenv(project, "uv sync --frozen --active")],
  }),
  python("Poetry", {
    files: ["poetry.lock"],
    prepare: (project) => [fromPypi("poetry"), ...venv(project)],
    install: (project) => [inVenv(project, "poetry install --no-interaction")],
  }),
  {
    ...python("pip", {
      files: [...PYTHON_FILES, "setup.py"],
      prepare: venv,
      install: (project) => [`${venvOf(project)}/bin/pip install ${pipTargets(project).join(" ")}`],
    }),
    fits: (project) => pipTargets(project).length > 0,
  },
  {
    tool: "Cargo",
    language: "Rust",
    files: ["Cargo.lock", "Cargo.toml"],
    install: (project) => [`cargo test --no-run${project.has("Cargo.lock") ? " --locked" : ""}`],
    checks: () => ["cargo test"],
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
