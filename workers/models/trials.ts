import { z } from "zod";

import { messageOf, type Problem, problemOf, SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import { type ChatGptLimits, ConnectionTest } from "../../protocol/models.ts";
import type { Bindings } from "../bindings.ts";
import { askRunner } from "../fleet/pools.ts";
import { digest } from "../ids.ts";
import { unseal } from "../vault/vault.ts";
import { readLimits } from "./chatgpt.ts";
import { signedOut, withFreshKey } from "./chatgpt-tokens.ts";
import { providerOf } from "./funding.ts";
import type { ConnectionRow } from "./tables.ts";

const LONGEST_ANSWER_BYTES = 64 * 1024;

/** The APIs that the edge calls itself. */
const CHAT_APIS = {
  anthropic: {
    path: "/messages",
    headers: (key: string) => ({ "x-api-key": key, "anthropic-version": "2023-06-01" }),
    cap: { max_tokens: 1 },
    answer: z.object({ content: z.array(z.unknown()) }),
  },
  // These providers disagree on what a limit on the answer is called.
  chat: {
    path: "/chat/completions",
    headers: (key: string) => ({ authorization: `Bearer ${key}` }),
    cap: {},
    answer: z.object({ choices: z.array(z.unknown()) }),
  },
};

const Complaint = z.object({ error: z.object({ message: z.string() }) });

export async function chatGptLimits(env: Bindings, connection: ConnectionRow): Promise<ChatGptLimits> {
  if (connection.kind !== "chatgpt")
    throw new SlipwayError("wrong_state", "This connection is not a ChatGPT sign-in.", "Only those have a plan.");
  let rejected: string | undefined;
  for (const _attempt of ["stored", "renewed"]) {
    const { team, sealedKey, accountId } = await withFreshKey(env, connection, rejected);
    const token = await unseal(env, team, sealedKey);
    const found = await readLimits(env, token, accountId);
    if (found) return found;
    rejected = await digest(token);
  }
  throw signedOut();
}

/** A tenant chose the address, so its answer may be endless. */
function bounded(response: Response): Response {
  let room = LONGEST_ANSWER_BYTES;
  const limiter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      room -= chunk.length;
      if (room < 0) controller.terminate();
      else controller.enqueue(chunk);
    },
  });
  return new Response(response.body?.pipeThrough(limiter));
}

async function tryChat(
  api: keyof typeof CHAT_APIS,
  { baseUrl, model }: ConnectionRow,
  key: string,
): Promise<Problem | null> {
  const { path, headers, cap, answer } = CHAT_APIS[api];
  const failure = (code: Problem["code"], what: string, hint: string): Problem => ({
    code,
    message: `The model provider at ${new URL(baseUrl).host} ${what.replaceAll(key, "[key hidden]").slice(0, 400)}`,
    hint,
  });
  const response = await fetch(baseUrl + path, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers(key) },
    body: JSON.stringify({ model, messages: [{ role: "user", content: "Reply with OK." }], ...cap }),
    redirect: "manual",
    signal: AbortSignal.timeout(limits.remoteAnswerMs),
  }).catch(messageOf);
  if (typeof response === "string")
    return failure("model_unreachable", `cannot be reached: ${response}`, "Check the base URL.");

  const { status } = response;
  const answered = bounded(response);
  // On an embedded install, the host applies the rule for addresses and says so with this header.
  if (response.headers.get("proxy-status") === "slipway") {
    const code = status === 403 ? "address_refused" : "model_unreachable";
    return failure(code, `cannot be reached. ${(await answered.text()).trim()}`, "Check the base URL.");
  }
  const body: unknown = await answered.json().catch(() => undefined);
  if (response.ok && answer.safeParse(body).success) return null;
  const said = `(HTTP ${status}). ${Complaint.safeParse(body).data?.error.message ?? ""}`.trim();
  if (status === 401)
    return failure("model_key_rejected", `rejected the API key ${said}`, "Use a key that this provider accepts.");
  if (status >= 300 && status < 400)
    return failure(
      "model_refused",
      `redirects ${said}`,
      "Slipway follows no redirect with a key. Use the final address.",
    );
  return failure(
    "model_refused",
    `did not answer the request ${said}`,
    "Check the model's name, and the base URL: it usually ends in /v1.",
  );
}

/** Tries a connection from where it will be used: Codex's from a runner, and the others from the edge. */
export async function tryConnection(env: Bindings, row: ConnectionRow): Promise<ConnectionTest> {
  const { kind, team } = row;
  if (kind === "chatgpt") return { problem: await chatGptLimits(env, row).then(() => null, problemOf) };
  if (kind === "anthropic" || kind === "chat")
    return { problem: await tryChat(kind, row, await unseal(env, team, row.sealedKey)) };
  return ConnectionTest.parse(await askRunner(env, team, { ask: "testModel", provider: await providerOf(env, row) }));
}
