import type { BuildReport } from "../../protocol/build-report.ts";
import { runJob } from "../sandbox/job.ts";
import type { Workspace } from "../snapshots/workspace.ts";

/** Starting one costs up to a second, so each is asked only if the environment's commands name it, or the repository has its file. */
const RUNTIMES = [
  { name: "Node", command: "node --version", words: /\b(node|npm|npx|pnpm|yarn|nvm)\b/, file: "package.json" },
  { name: "Bun", command: "bun --version", words: /\bbun\b/, file: "bun.lock*" },
  {
    name: "Python",
    command: "python3 --version",
    words: /\b(python3?|pip3?|uv|poetry|pytest)\b/,
    file: "pyproject.toml",
  },
  { name: "Rust", command: "rustc --version", words: /\b(cargo|rustup)\b/, file: "Cargo.toml" },
  { name: "Go", command: "go version", words: /\bgo (mod|build|test|install|vet)\b/, file: "go.mod" },
  { name: "Java", command: "java -version", words: /\b(java|mvnw?|gradlew?)\b/, file: "pom.xml" },
  { name: "Ruby", command: "ruby --version", words: /\b(ruby|bundle|gem)\b/, file: "Gemfile" },
  { name: "PHP", command: "php --version", words: /\b(php|composer)\b/, file: "composer.json" },
];

export async function findRuntimes(workspace: Workspace, signal: AbortSignal): Promise<BuildReport["runtimes"]> {
  const { setup, checks } = workspace.build.spec;
  const commands = [setup, ...checks].join("\n");
  const args = RUNTIMES.flatMap(({ name, command, words, file }) => [name, command, words.test(commands) ? "." : file]);
  const { stdout } = await runJob(workspace.site.launcher, {
    script: ["runtimes.sh", workspace.repository, ...args],
    ...workspace.world,
    signal,
  });
  return RUNTIMES.flatMap(({ name }) => {
    const version = stdout.match(new RegExp(`^${name} ([\\d.]{1,40})$`, "m"))?.[1];
    return version ? { name, version } : [];
  });
}
