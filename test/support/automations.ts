import { expect } from "vitest";
import type { Colleague } from "./people.ts";

/** Adds an automation, and gives the means to follow it. */
export async function addAutomation(by: Colleague, body: object, reader = by) {
  const { id, url, secret } = await by.call("POST /teams/:team/automations", { body });
  const about = (route: string, input = {}, caller = reader) =>
    caller.call(route.replace(/ |$/, " /teams/:team/automations/:automation"), { automation: id, ...input });
  const runs = async () => (await about("GET /runs", { query: { limit: 1000 } })).runs.toReversed();
  const read = async () =>
    (await reader.call("GET /teams/:team/automations")).automations.find((each) => each.id === id);
  const statuses = async (from = 0) => (await runs()).slice(from).map(({ status }) => status);
  let seen = 0;
  return {
    id,
    url,
    secret,
    about,
    runs,
    read,
    async reaches(...wanted: string[]) {
      await expect.poll(() => statuses(), { timeout: 80_000 }).toEqual(wanted);
      return runs();
    },
    /** Waits until the runs since the last call are just these. */
    async adds(...wanted: string[]) {
      const from = seen;
      seen += wanted.length;
      await expect.poll(() => statuses(from), { timeout: 40_000 }).toEqual(wanted);
      return (await runs()).slice(from);
    },
  };
}
