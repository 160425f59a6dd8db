import { z } from "zod";
import { taskLink } from "../../protocol/addresses.ts";
import { type LivePull, Pull } from "../../protocol/delivery.ts";
import { type Problem, SlipwayError } from "../../protocol/errors.ts";
import { folderNames } from "../../protocol/repositories.ts";
import { browserOrigin } from "../auth/origins.ts";
import type { Bindings } from "../bindings.ts";
import { findChanges, findFile, listFiles } from "../changes/stored.ts";
import { clientOf, type Hosted, hostOf, readForges } from "../forges/store.ts";
import type { Handlers } from "../http/handlers.ts";
import { type TaskAddress, taskAt } from "../tasks/lookup.ts";
import { taskMachine } from "../tasks/machine/decide.ts";
import type { TaskState } from "../tasks/machine/state.ts";
import { askSandbox } from "../tasks/sandbox.ts";
import { submit, tell } from "../tasks/submit.ts";

type Remote = { name: string; url: string; hosted: Hosted | undefined };

async function remotesOf({ env, params }: TaskAddress, { build: { spec } }: TaskState): Promise<Remote[]> {
  const [connections, names] = [await readForges(env, params.team), folderNames(spec)];
  return spec.repositories.map(({ url }, index) => ({
    name: names[index] ?? "",
    url,
    hosted: hostOf(connections, url),
  }));
}

async function readPull(
  env: Bindings,
  { forge, repository }: Hosted,
  number: number,
  withLogs: boolean,
): Promise<Omit<LivePull, "repository">> {
  const client = await clientOf(env, forge, { repository });
  const { title, head, ...pull } = await client.readPull(repository, number);
  let problem: Problem | null = null;
  // A token may be allowed the one and not the other.
  const orNone = (error: unknown): never[] => {
    if (!(error instanceof SlipwayError)) throw error;
    problem ??= { code: error.code, message: error.message, hint: error.hint };
    return [];
  };
  const [ci, comments] = await Promise.all([
    client.ci(repository, head, withLogs).catch(orNone),
    client.comments(repository, number).catch(orNone),
  ]);
  return { ...Pull.parse(pull), title, head, ci, comments: comments.toSorted((a, b) => a.at - b.at), problem };
}

export const deliveryHandlers = {
  async "GET /teams/:team/tasks/:task/delivery"(request) {
    const [state, goal] = await Promise.all([taskAt(request).read(), taskAt(request).goal()]);
    const remotes = await remotesOf(request, state);
    return {
      goal,
      destinations: remotes.map(({ name, url, hosted }) => ({
        repository: name,
        url,
        forge: hosted?.forge.kind ?? null,
      })),
    };
  },

  async "POST /teams/:team/tasks/:task/delivery"(request) {
    const { http, params, caller, body } = request;
    if (body.confirmsWorkflows && caller.isService)
      throw new SlipwayError(
        "forbidden",
        "A service account cannot confirm changes to CI workflows.",
        "Have a person deliver this task.",
      );
    // A path with a slip in it would let the file through.
    const files = body.leaveOut?.length ? await listFiles(request, await findChanges(request, {})) : [];
    for (const path of body.leaveOut ?? []) findFile(files, path);
    const link = taskLink({ origin: browserOrigin(http), team: params.team }, params.task);
    return (await submit(request, { type: "deliver", ...body, link }, { type: "deliver", ...body })).task;
  },

  "POST /teams/:team/tasks/:task/conflicts/resolve": (request) => tell(request, { type: "resolveConflicts" }),

  async "POST /teams/:team/tasks/:task/standing"(request) {
    const { branch } = (await taskAt(request).read()).task;
    await askSandbox(request, { ask: "lookAtRemotes", branch }, z.object({}));
    return taskMachine.head(await taskAt(request).read());
  },

  async "GET /teams/:team/tasks/:task/pulls"(request) {
    const state = await taskAt(request).read();
    const remotes = await remotesOf(request, state);
    const pulls = (state.task.delivery?.repositories ?? []).map(async ({ name, pull }): Promise<LivePull[]> => {
      const hosted = remotes.find((remote) => remote.name === name)?.hosted;
      if (!hosted || !pull) return [];
      const live = await readPull(request.env, hosted, pull.number, request.query.logs === "true");
      await taskAt(request).notePull(name, Pull.parse(live), live.head);
      return [{ ...live, repository: name }];
    });
    return { pulls: (await Promise.all(pulls)).flat() };
  },
} satisfies Partial<Handlers>;
