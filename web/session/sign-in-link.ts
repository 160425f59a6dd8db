import { type Problem, problemOf } from "../../protocol/errors.ts";
import { client } from "../sync/client.ts";
import { refresh } from "../sync/queries.ts";
import { createStore } from "../sync/store.ts";

/** Why the last link did not work. It matters only to somebody who is not signed in already. */
export const linkProblem = createStore<Problem | undefined>(undefined);

let code: string | undefined;
let exchange: Promise<void> | undefined;

async function exchangeCode(sent: string): Promise<void> {
  try {
    await client.call("POST /session", { body: { code: sent } });
    linkProblem.set(undefined);
  } catch (error) {
    const problem = problemOf(error);
    // The code may still be good, so it is kept for the next attempt.
    if (problem.code === "edge_unreachable") throw error;
    linkProblem.set(problem);
  } finally {
    exchange = undefined;
  }
  code = undefined;
}

/** If the address is `/sign-in#CODE`, takes the code out of it and exchanges it for a cookie, once. */
export async function redeemLink(): Promise<void> {
  if (location.pathname === "/sign-in" && location.hash.length > 1) {
    code = location.hash.slice(1);
    history.replaceState(null, "", "/sign-in");
  }
  if (code !== undefined) exchange ??= exchangeCode(code);
  await exchange;
}

// A link pasted while /sign-in is open changes only the fragment, and loads no page.
addEventListener("hashchange", () => void refresh("GET /account"));
