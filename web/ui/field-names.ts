/** The API names a faulty field by its path in the request. A form's user knows it by its label. */
const LABELS: [path: string, label: (part: string) => string][] = [
  ["repositories\\[0\\]\\.url", () => "The Git URL"],
  ["repositories\\[(\\d+)\\]\\.url", (index) => `The URL of repository ${Number(index) + 1}`],
  ["repositories\\[(\\d+)\\]\\.branch", (index) => `The branch of repository ${Number(index) + 1}`],
  ["repositories", () => "The list of repositories"],
  ["services\\[(\\d+)\\]\\.name", (index) => `The name of service ${Number(index) + 1}`],
  ["services\\[(\\d+)\\]\\.command", (index) => `The command of service ${Number(index) + 1}`],
  ["rebuildSchedule", () => "The schedule"],
  ["trigger\\.cron", () => "The schedule"],
  ["trigger\\.timeZone", () => "The time zone"],
  ["maintenance", () => "The maintenance script"],
  ["values\\[\\d+\\]\\.(name|value|hosts)(?:\\[\\d+\\])?", (part) => `A ${part.replace("hosts", "host")}`],
  ["setup", () => "The setup script"],
  ["checks\\[(\\d+)\\]", (index) => `Check ${Number(index) + 1}`],
  ['variables(?:\\.|\\[")([^"\\s]+)(?:"\\])?', (name) => `The variable ${name}`],
  ["allowedHosts\\[(\\d+)\\]", (index) => `Allowed host ${Number(index) + 1}`],
  ["directories\\[(\\d+)\\]", (index) => `Directory ${Number(index) + 1}`],
  ["domains\\[(\\d+)\\]", (index) => `Domain ${Number(index) + 1}`],
  ["url", () => "The URL"],
  ["events", () => "The choice of events"],
  ["image", () => "The base image"],
  ["resources\\.(memory|disk)Mib", (what) => `The ${what} in MiB`],
  ["resources\\.(cpus|processes)", (what) => `The number of ${what.replace("cpu", "CPU")}`],
  ["(?:runnerLabels|labels)\\[(\\d+)\\]", (index) => `Label ${Number(index) + 1}`],
  ["directory", () => "The directory"],
  ["name", () => "The name"],
  ["checks", () => "The list of checks"],
  ["commit", () => "The commit"],
  ["branch", () => "The branch"],
  ["(?:brief\\.)?title", () => "The title"],
  ["prompt", () => "The message"],
  ["objective", () => "The objective"],
  ["brief\\.goal", () => "The goal"],
  ["brief\\.criteria", () => "The list of criteria"],
  ["brief\\.criteria\\[(\\d+)\\]\\.text", (index) => `Criterion ${Number(index) + 1}`],
  ["brief\\.criteria\\[(\\d+)\\]\\.command", (index) => `The command of criterion ${Number(index) + 1}`],
  ["plan", () => "The plan"],
  ["planner\\.(steps|seconds|tokens)", (what) => `The limit on ${what}`],
  ["tokenBudget", () => "The token budget"],
  ["apiKey", () => "The API key"],
  ["baseUrl", () => "The base URL"],
];

export function withFieldLabels(message: string): string {
  return LABELS.reduce((text, [path, label]) => {
    const field = new RegExp(`(^|; )(?:draft\\.|connection\\.|goal\\.)?${path}(?=:? )`, "g");
    return text.replace(field, (_, separator: string, part: string) => `${separator && ". "}${label(part)}`);
  }, message);
}
