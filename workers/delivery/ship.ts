import { Pull, Pushed, type PushRequest } from "../../protocol/delivery.ts";
import { tipsOf } from "../../protocol/environments.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { folderNames } from "../../protocol/repositories.ts";
import { asDelivered } from "../../protocol/verdict.ts";
import type { Bindings } from "../bindings.ts";
import { listFiles, pathsOf } from "../changes/stored.ts";
import type { ForgePull } from "../forges/forge.ts";
import { clientOf, type Hosted, hostOf, pushTokens, readForges } from "../forges/store.ts";
import type { Reporter } from "../monitor/log.ts";
import { deservesAnotherTry, problemShown } from "../objects/transient.ts";
import { checksOf } from "../tasks/machine/evidence.ts";
import type { DeliveryEvent, Shipment, TaskState } from "../tasks/machine/state.ts";
import { describe, withDescription } from "./description.ts";

/** What a delivery needs of its task. */
export type Shipper = {
  env: Bindings;
  team: string;
  /** How many tries before this one have failed. */
  failures: number;
  state(): TaskState;
  push(request: PushRequest): Promise<string>;
  reportError: Reporter;
  hear(event: DeliveryEvent): void;
};

/** Carries out the delivery that is under way. Every step finds what an earlier try did, so it can run twice. */
export async function ship(shipper: Shipper): Promise<void> {
  const { shipment } = shipper.state();
  if (!shipment) return;
  const problem = await carryOut(shipper, shipment).then(
    () => null,
    (error) => {
      if (deservesAnotherTry(error, shipper.failures)) throw error;
      if (!(error instanceof SlipwayError)) shipper.reportError("A delivery failed.", error);
      return problemShown(error, "The edge met an unexpected error.");
    },
  );
  shipper.hear({ type: "deliveryEnded", problem });
}

async function carryOut(shipper: Shipper, shipment: Shipment): Promise<void> {
  const { env, team } = shipper;
  const { task, build } = shipper.state();
  const urls = build.spec.repositories.map(({ url }) => url);
  const [connections, files] = await Promise.all([
    readForges(env, team),
    listFiles({ env, params: { team, task: task.id } }, task.changes),
  ]);
  const unwanted = new Set(task.delivery?.leaveOut);
  const isLeftOut = (paths: string[]): boolean => paths.some((path) => unwanted.has(path));
  const leftOut = files.map(pathsOf).filter(isLeftOut).flat();

  if (task.delivery?.status === "pushing") {
    const answer = await shipper.push({
      ask: "push",
      branch: task.branch,
      message: shipment.message ?? shipment.title ?? task.title,
      author: shipment.askedBy,
      committer: shipment.author,
      leaveOut: [...unwanted.union(new Set(leftOut))],
      tree: shipment.tree,
      confirmsWorkflows: shipment.confirmsWorkflows,
      tokens: await pushTokens(env, connections, urls),
    });
    const { problem, ...pushed } = Pushed.parse(JSON.parse(answer));
    if (pushed.repositories.length > 0) shipper.hear({ type: "pushed", ...pushed });
    if (problem) throw SlipwayError.from(problem);
  }

  const state = shipper.state();
  const { delivery, base } = state.task;
  if (!delivery || !base) return;
  const description = describe({
    goal: delivery.goal,
    checks: asDelivered(checksOf(state, delivery.tree), unwanted.size),
    withRole: files.filter((file) => file.role && !isLeftOut(pathsOf(file))).map(({ path }) => path),
    by: delivery.by.name,
    link: shipment.link,
  });
  for (const { name, commit, pull: last } of delivery.repositories) {
    const index = folderNames(build.spec).indexOf(name);
    const hosted = hostOf(connections, urls[index] ?? "");
    const branches = { head: task.branch, base: tipsOf(base)[index]?.branch ?? "" };
    const pull =
      hosted &&
      (await openPull(env, hosted, { ...shipment, description, branches, defaultTitle: task.title, commit, last }));
    if (pull) shipper.hear({ type: "pullSeen", repository: name, pull: Pull.parse(pull) });
  }
}

type Wish = Shipment & {
  description: string;
  defaultTitle: string;
  branches: { head: string; base: string };
  commit: string;
  last: Pull | null;
};

/** An open one is updated also when none is wanted, since its receipts would speak of an older commit. */
async function openPull(env: Bindings, { forge, repository }: Hosted, wish: Wish): Promise<ForgePull | undefined> {
  const { title, pullRequest, description, branches } = wish;
  const client = await clientOf(env, forge, { repository });
  const open = await client.findPull(repository, branches.head);
  if (open) {
    const isChosen = !wish.keepsState && (pullRequest === "draft" || pullRequest === "ready");
    const isDraft = (isChosen ? pullRequest : open.state) === "draft";
    return client.updatePull(repository, open, {
      title: title ?? open.title,
      body: withDescription(open.body, description),
      isDraft,
    });
  }
  if (pullRequest === "none") return undefined;
  // One that has been merged or closed is followed by another only for new commits.
  const ended = wish.last && (await client.readPull(repository, wish.last.number));
  if (ended?.head === wish.commit) return ended;
  const text = { title: title ?? wish.defaultTitle, body: description, isDraft: pullRequest === "draft" };
  return client.createPull(repository, text, branches).catch(async (error) => {
    // Perhaps only the answer was lost.
    const made = await client.findPull(repository, branches.head).catch(() => undefined);
    return made ?? Promise.reject(error);
  });
}
