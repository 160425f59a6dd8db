import type { Runner, RunnerChange } from "../../protocol/runners.ts";
import { client } from "../sync/client.ts";
import { withDeadline } from "../sync/commands.ts";
import { refresh } from "../sync/queries.ts";

export async function changeRunner(team: string, { id }: Runner, body: RunnerChange): Promise<void> {
  await withDeadline((signal) => client.call("PATCH /teams/:team/runners/:runner", { team, runner: id, body, signal }));
  await refresh("GET /teams/:team/runners");
}

export async function revokeRunner(team: string, { id }: Runner): Promise<void> {
  await withDeadline((signal) => client.call("DELETE /teams/:team/runners/:runner", { team, runner: id, signal }));
  await refresh("GET /teams/:team/runners");
}
