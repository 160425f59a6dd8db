import { z } from "zod";
import { ForgeApi } from "./api.ts";
import {
  Account,
  BranchNames,
  CommentAnswer,
  commentOf,
  type ForgeClient,
  type ForgePull,
  PullAnswer,
  type PullText,
  pullOf,
  Repository,
  StatusAnswer,
  statusOf,
} from "./forge.ts";

const PAGE = "limit=50";

/** Gitea has no drafts but by their titles. */
const DRAFT = /^(WIP:|\[WIP\]) */i;

const Side = z.object({ repo_id: z.number() });
const GiteaPull = PullAnswer.extend({ head: PullAnswer.shape.head.extend(Side.shape), base: Side });

const Statuses = z
  .object({ statuses: z.array(StatusAnswer.extend({ status: z.string() })).nullish() })
  .transform(({ statuses }) => (statuses ?? []).map((status) => statusOf(status, status.status)));
const Review = CommentAnswer.extend({ id: z.number(), comments_count: z.number() });
const Comments = z
  .array(CommentAnswer.extend({ position: z.number().optional(), resolver: Account.nullish() }))
  .transform((all) => all.flatMap((comment) => (comment.resolver ? [] : commentOf(comment, comment.position || null))));

const read = (answer: z.infer<typeof GiteaPull>): ForgePull =>
  pullOf({ ...answer, title: answer.title.replace(DRAFT, "") }, DRAFT.test(answer.title));

const written = ({ title, body, isDraft }: PullText): object => ({ title: isDraft ? `WIP: ${title}` : title, body });

export function gitea(url: string, token: string): ForgeClient {
  // Some of its lists have no link to the next page, and a server may make pages shorter than was asked.
  const api = new ForgeApi(`${url}/api/v1`, { authorization: `token ${token}` }, (_, page) => page.length > 0);
  return {
    account: async () => (await api.call("/user", Account)).login,
    repositories: () => api.list(`/user/repos?${PAGE}`, z.array(Repository)),
    branches: (repository) =>
      api.list(
        `/repos/${repository}/branches?${PAGE}`,
        BranchNames.nullable().transform((names) => names ?? []),
      ),

    async findPull(repository, branch) {
      const open = await api.list(`/repos/${repository}/pulls?state=open&${PAGE}`, z.array(GiteaPull));
      const found = open.find(({ head, base }) => head.ref === branch && head.repo_id === base.repo_id);
      return found && read(found);
    },
    readPull: async (repository, number) => read(await api.call(`/repos/${repository}/pulls/${number}`, GiteaPull)),
    createPull: async (repository, text, branches) =>
      read(
        await api.call(`/repos/${repository}/pulls`, GiteaPull, {
          method: "POST",
          body: { ...written(text), ...branches },
        }),
      ),
    updatePull: async (repository, { number }, text) =>
      read(await api.call(`/repos/${repository}/pulls/${number}`, GiteaPull, { method: "PATCH", body: written(text) })),

    ci: (repository, commit) => api.list(`/repos/${repository}/commits/${commit}/status?${PAGE}`, Statuses),

    async comments(repository, number) {
      const path = `/repos/${repository}/pulls/${number}/reviews`;
      const reviews = (await api.list(`${path}?${PAGE}`, z.array(Review))).filter(({ state }) => state !== "PENDING");
      const onLines = reviews
        .filter(({ comments_count }) => comments_count > 0)
        .map(({ id }) => `${path}/${id}/comments`);
      const others = await Promise.all(
        [...onLines, `/repos/${repository}/issues/${number}/comments`].map((each) => api.call(each, Comments)),
      );
      return [...reviews.flatMap((review) => commentOf(review)), ...others.flat()];
    },
  };
}
