import { z } from "zod";
import type { CiResult } from "../../protocol/delivery.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { ForgeApi } from "./api.ts";
import {
  Account,
  BranchNames,
  CommentAnswer,
  ciStateOf,
  commentOf,
  commonCalls,
  type ForgeClient,
  hunksOf,
  OptionalLink,
  PullAnswer,
  pullOf,
  RemarkAnswer,
  Repository,
  StatusAnswer,
  statusOf,
  Text,
} from "./forge.ts";

export const PAGE = "per_page=100";
const LOGS = 3;
const LOG_CHARACTERS = 20_000;

const GitHubPull = PullAnswer.extend({ node_id: z.string(), draft: z.boolean().default(false) }).transform((answer) =>
  pullOf(answer, answer.draft, answer.node_id),
);

const CheckRun = z.object({
  id: z.number(),
  name: z.string(),
  conclusion: z.string().nullable(),
  html_url: OptionalLink,
  output: z.object({ title: Text, summary: Text, text: Text }),
  app: z.object({ slug: z.string().optional() }).nullish(),
});
const CheckRuns = z.object({ check_runs: z.array(CheckRun) }).transform((page) => page.check_runs);
const Statuses = z
  .object({ statuses: z.array(StatusAnswer.extend({ state: z.string() })) })
  .transform(({ statuses }) => statuses.map((status) => statusOf(status, status.state)));
const LineComment = CommentAnswer.extend({ line: z.number().nullish() });
const Comments = z.array(LineComment).transform((page) => page.flatMap((comment) => commentOf(comment, comment.line)));
const Hunks = z
  .array(z.object({ filename: z.string(), patch: Text }))
  .transform((files) => files.flatMap(({ filename, patch }) => hunksOf(filename, patch)));
const Remarks = z.array(RemarkAnswer);
const Installed = z.object({ repositories: z.array(Repository) }).transform((page) => page.repositories);
const Mutation = z.object({ errors: z.array(z.object({ message: z.string() })).optional() });

/** GitHub's own clouds have a host for the API, and an Enterprise Server has a path. */
function addressesOf(url: string): { rest: string; graphql: string } {
  const { hostname } = new URL(url);
  if (hostname !== "github.com" && !hostname.endsWith(".ghe.com"))
    return { rest: `${url}/api/v3`, graphql: `${url}/api/graphql` };
  return { rest: `https://api.${hostname}`, graphql: `https://api.${hostname}/graphql` };
}

export function gitHubApi(url: string, token?: string): ForgeApi {
  const headers = { accept: "application/vnd.github+json", "x-github-api-version": "2022-11-28" };
  return new ForgeApi(addressesOf(url).rest, token ? { ...headers, authorization: `Bearer ${token}` } : headers);
}

async function endOfLog(api: ForgeApi, repository: string, job: number): Promise<string> {
  const { body } = await api.send(`/repos/${repository}/actions/jobs/${job}/logs`);
  let end = "";
  for await (const piece of body?.pipeThrough(new TextDecoderStream()) ?? [])
    end = (end + piece).slice(-10 * LOG_CHARACTERS);
  // Each line begins with its time, and the steps that clean up follow the one that failed.
  const lines = end.replace(/^\d{4}-\S+Z /gm, "");
  return (lines.match(/^.*##\[error\][^\n]*/s)?.[0] ?? lines).slice(-LOG_CHARACTERS);
}

export function gitHub(url: string, token: string, isInstallation: boolean): ForgeClient {
  const api = gitHubApi(url, token);
  return {
    ...commonCalls(api),
    repositories: () =>
      isInstallation
        ? api.list(`/installation/repositories?${PAGE}`, Installed)
        : api.list(`/user/repos?sort=pushed&${PAGE}`, z.array(Repository)),
    branches: (repository) => api.list(`/repos/${repository}/branches?${PAGE}`, BranchNames),

    async findPull(repository, branch) {
      // GitHub knows a branch by its owner's present name, which the environment's address may not have.
      const { owner } = await api.call(`/repos/${repository}`, z.object({ owner: Account }));
      const query = new URLSearchParams({ state: "open", head: `${owner.login}:${branch}` });
      return (await api.call(`/repos/${repository}/pulls?${query}`, z.array(GitHubPull)))[0];
    },
    readPull: (repository, number) => api.call(`/repos/${repository}/pulls/${number}`, GitHubPull),
    createPull: (repository, { title, body, isDraft }, branches) =>
      api.call(`/repos/${repository}/pulls`, GitHubPull, {
        method: "POST",
        body: { title, body, draft: isDraft, ...branches },
      }),

    async updatePull(repository, { number, state, handle }, { title, body, isDraft }) {
      // The REST API cannot change this.
      if (isDraft !== (state === "draft")) {
        const mutation = isDraft ? "convertPullRequestToDraft" : "markPullRequestReadyForReview";
        const query = `mutation($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { clientMutationId } }`;
        const { errors } = await api.call(addressesOf(url).graphql, Mutation, {
          method: "POST",
          body: { query, variables: { id: handle } },
        });
        if (errors?.[0])
          throw new SlipwayError("forge_refused", `GitHub refused: ${errors[0].message}`, "Change it on GitHub.");
      }
      return api.call(`/repos/${repository}/pulls/${number}`, GitHubPull, { method: "PATCH", body: { title, body } });
    },

    async ci(repository, commit, withLogs) {
      const unread: CiResult[] = [];
      const [runs, statuses] = await Promise.all([
        api.list(`/repos/${repository}/commits/${commit}/check-runs?${PAGE}`, CheckRuns).catch((error) => {
          // A token may be allowed the statuses alone.
          if (error.code !== "forge_refused") throw error;
          unread.push({ name: "Check runs", state: "skipped", url: null, summary: error.message });
          return [];
        }),
        api.list(`/repos/${repository}/commits/${commit}/status?${PAGE}`, Statuses),
      ]);
      const logged = runs
        .filter(({ app, conclusion }) => withLogs && app?.slug === "github-actions" && conclusion === "failure")
        .slice(0, LOGS);
      const results = runs.map(async (run): Promise<CiResult> => {
        const { title, summary, text } = run.output;
        // A log expires, and the result is of use without it.
        const log = logged.includes(run) && (await endOfLog(api, repository, run.id).catch(() => ""));
        const said = [title, summary, text, log].filter(Boolean).join("\n");
        return {
          name: run.name,
          state: ciStateOf(run.conclusion ?? "pending"),
          url: run.html_url,
          summary: said.slice(-LOG_CHARACTERS),
        };
      });
      return [...(await Promise.all(results)), ...statuses, ...unread];
    },

    async comments(repository, number) {
      const paths = [`pulls/${number}/reviews`, `pulls/${number}/comments`, `issues/${number}/comments`];
      return (
        await Promise.all(paths.map((path) => api.list(`/repos/${repository}/${path}?${PAGE}`, Comments)))
      ).flat();
    },

    async pullAt(repository, commit) {
      const pulls = await api.list(`/repos/${repository}/commits/${commit}/pulls?${PAGE}`, z.array(GitHubPull));
      return pulls.find(({ head, state }) => head === commit && (state === "open" || state === "draft"));
    },
    hunks: (repository, number) => api.list(`/repos/${repository}/pulls/${number}/files?${PAGE}`, Hunks),
    readComment: (repository, _, id) => api.call(`/repos/${repository}/issues/comments/${id}`, RemarkAnswer),
    discussion: (repository, number) => api.list(`/repos/${repository}/issues/${number}/comments?${PAGE}`, Remarks),
    reviews: (repository, number) => api.list(`/repos/${repository}/pulls/${number}/reviews?${PAGE}`, Remarks),
    async reviewComments(repository, number, review) {
      // The list of one review's comments has no line numbers.
      const OfReview = z
        .array(LineComment.extend({ pull_request_review_id: z.number().nullable() }))
        .transform((page) => page.filter((comment) => comment.pull_request_review_id === review));
      const own = await api.list(`/repos/${repository}/pulls/${number}/comments?${PAGE}`, OfReview);
      return own.flatMap((comment) => commentOf(comment, comment.line));
    },
    postReview: (repository, number, { commit, body, comments }) =>
      api.call(`/repos/${repository}/pulls/${number}/reviews`, z.object({}), {
        method: "POST",
        body: {
          event: "COMMENT",
          commit_id: commit,
          body,
          comments: comments.map((comment) => ({ ...comment, side: "RIGHT" })),
        },
      }),
  };
}
