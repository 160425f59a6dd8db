import type http from "node:http";
import { z } from "zod";
import { SlipwayError } from "../../protocol/errors.ts";
import { parseJson } from "./bounded-json.ts";

type Fields = Record<string, unknown>;

/**
 * The fields that go upstream. Others can switch on a provider's own browsing (`prompt`, `plugins`), or read
 * what was stored under the key (`previous_response_id`, `conversation`).
 */
const FORWARDED_FIELDS = new Set([
  "access_programs",
  "client_metadata",
  "include",
  "input",
  "instructions",
  "max_output_tokens",
  "model",
  "parallel_tool_calls",
  "prompt_cache_key",
  "prompt_cache_options",
  "reasoning",
  "service_tier",
  "store",
  "stream",
  "stream_options",
  "text",
  "tool_choice",
  "tools",
]);

/** Codex's own protocol headers. None of them chooses an account, a host or an encoding. */
const FORWARDED_HEADERS =
  /^(x-codex-.+|x-openai-internal-codex-.+|x-openai-subagent|x-client-request-id|openai-beta|originator|session-id|thread-id|user-agent|version)$/;

const SANDBOX_TOOLS = new Set<unknown>(["function", "custom", "namespace", "local_shell"]);

const StreamedRequest = z.looseObject({ model: z.string(), stream: z.literal(true) });

export function forwardedHeaders(headers: http.IncomingHttpHeaders): http.OutgoingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => FORWARDED_HEADERS.test(name)));
}

/** A sandbox's request, less all that would make the provider use the network on its behalf, but for an allowed search. */
export function confineRequest(text: string, maySearch = false): Fields {
  const request = StreamedRequest.safeParse(parseJson(text)).data;
  if (!request) {
    throw new SlipwayError(
      "invalid_request",
      "The body is not a streamed Responses request, or has too many parts.",
      'Send JSON with a model and "stream": true.',
    );
  }
  const confined = Object.fromEntries(Object.entries(request).filter(([field]) => FORWARDED_FIELDS.has(field)));
  if (typeof confined.tool_choice !== "string" && !runsInSandbox(confined.tool_choice)) delete confined.tool_choice;
  const searches = maySearch && Array.isArray(confined.tools) ? confined.tools.filter(isWebSearch) : [];
  const { tools, ...rest } = confine(confined);
  return { ...rest, ...(Array.isArray(tools) && { tools: [...tools, ...searches] }) };
}

/** What a call may send. */
const CALL_EVENTS =
  /^(session\.update|input_audio_buffer\.(append|commit|clear)|conversation\.item\.(create|truncate|delete)|response\.(create|cancel))$/;

/** The same for one event of a call. Nothing is left of one that is not listed. */
export function confineCallEvent(text: string): Fields | undefined {
  const event = parseJson(text);
  if (!isFields(event) || !CALL_EVENTS.test(String(event.type))) return undefined;
  const confinePart = ({ prompt: _stored, model: _other, ...part }: Fields): Fields => {
    if (typeof part.tool_choice !== "string") delete part.tool_choice;
    return confine(part);
  };
  return Object.fromEntries(
    Object.entries(event).map(([name, part]) => [name, isFields(part) ? confinePart(part) : part]),
  );
}

const isWebSearch = (tool: unknown): boolean => isFields(tool) && tool.type === "web_search";

/** Tools also arrive in input items and namespaces, and attachments in messages and in the output of tools. */
function confine(fields: Fields): Fields {
  if (isRemoteAttachment(fields)) {
    return {
      type: "input_text",
      text: "[Slipway left out an attachment that the provider would have had to download.]",
    };
  }
  const confined = { ...fields };
  if ("tools" in fields) confined.tools = Array.isArray(fields.tools) ? fields.tools.filter(runsInSandbox) : undefined;
  for (const name of ["input", "tools", "content", "output"]) {
    if (confined[name] !== undefined) confined[name] = confineEach(confined[name]);
  }
  return confined;
}

function confineEach(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(confineEach);
  return isFields(value) ? confine(value) : value;
}

function runsInSandbox(tool: unknown): boolean {
  if (!isFields(tool)) return false;
  return SANDBOX_TOOLS.has(tool.type) || (tool.type === "tool_search" && tool.execution === "client");
}

function isRemoteAttachment(part: Fields): boolean {
  const isRemote = (url: unknown): boolean => Boolean(url) && !(typeof url === "string" && url.startsWith("data:"));
  return Object.keys(part).some((name) => name.endsWith("_url") && isRemote(part[name]));
}

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
