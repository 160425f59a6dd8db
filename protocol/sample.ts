/** The keyless trial: a repository that every runner can make by itself, and the task that the scripted model solves. */
export const sample = {
  environment: "sample",
  repositoryUrl: "slipway:sample",
  setup: "node --version\n",
  check: "node --test",
  prompt: "One test fails. Find out why and fix it.",
} as const;
