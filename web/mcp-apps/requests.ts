import type { CallToolRequest, CallToolResult, ContentBlock, ReadResourceResult } from "@modelcontextprotocol/client";
import { CallToolResultSchema, ReadResourceResultSchema } from "@modelcontextprotocol/core";
import type { AppBridge } from "@modelcontextprotocol/ext-apps/app-bridge";
import { problemOf } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { AppResult } from "../../protocol/mcp-apps.ts";
import { client, randomKey } from "../sync/client.ts";
import { SLOW_ANSWER_MS, sendOnce, withDeadline } from "../sync/commands.ts";
import { saveFile } from "../ui/save-file.ts";
import type { Asking } from "./asking.ts";
import { describeFiles, filesOf } from "./downloads.ts";

const APP = "/teams/:team/tasks/:task/apps/:app";

const DECLINED = "The user did not allow it.";

const errorResult = (text: string): CallToolResult => ({ isError: true, content: [{ type: "text", text }] });

/** Codex writes null where MCP leaves a field out. */
const withoutNulls = (fields: object): object =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));

export function toolResultOf(result: AppResult): CallToolResult {
  const parsed = CallToolResultSchema.safeParse(withoutNulls(result));
  return parsed.data ?? errorResult("The tool's result is not valid MCP.");
}

function textOf(content: ContentBlock[], most: number, more: string[] = []): string {
  const parts = content.map((block) => {
    if (block.type !== "text") throw new Error("Slipway takes only text from an app.");
    return block.text;
  });
  const text = [...parts, ...more].join("\n");
  if (text.length > most) throw new Error(`The text can have ${most} characters at most.`);
  return text;
}

/** The runner knows which tools have effects, so the first try is without the person's word. */
async function callTool(
  asking: Asking,
  params: CallToolRequest["params"],
  withdrawn: AbortSignal,
): Promise<CallToolResult> {
  const { name: tool, arguments: given = {} } = params;
  const call = (confirmed: boolean): Promise<AppResult> => {
    const input = { ...asking.address, idempotencyKey: randomKey(), body: { tool, arguments: given, confirmed } };
    return withDeadline((signal) => client.call(`POST ${APP}/tool-calls`, { ...input, signal }), SLOW_ANSWER_MS);
  };
  const result = await call(false).catch(async (error: unknown) => {
    if (problemOf(error).code !== "confirmation_needed") throw error;
    const isAllowed = await asking.confirm({ kind: "toolCall", subject: tool, text: JSON.stringify(given) }, withdrawn);
    return isAllowed ? call(true) : errorResult(DECLINED);
  });
  return toolResultOf(result);
}

async function readResource({ address }: Asking, uri: string): Promise<ReadResourceResult> {
  const { contents } = await withDeadline(
    (signal) => client.call(`GET ${APP}/resource`, { ...address, query: { uri }, signal }),
    SLOW_ANSWER_MS,
  );
  return ReadResourceResultSchema.parse({ contents: contents.map(withoutNulls) });
}

function webAddress(url: string): string {
  const { protocol, username, href } = new URL(url);
  if (!/^https?:$/.test(protocol) || username || href.length > limits.appContextCharacters)
    throw new Error("Slipway opens only plain http and https addresses.");
  return href;
}

/** Gives the bridge its answers to what an app may ask for. */
export function answerRequests(bridge: AppBridge, asking: Asking): void {
  const { address } = asking;
  bridge.oncalltool = asking.admit((params, { mcpReq }) => callTool(asking, params, mcpReq.signal));
  bridge.onreadresource = asking.admit(({ uri }) => readResource(asking, uri));
  bridge.onlistresources = asking.admit(async () => {
    const { resources } = await withDeadline(
      (signal) => client.call(`GET ${APP}/resources`, { ...address, signal }),
      SLOW_ANSWER_MS,
    );
    return { resources: resources.map((resource) => ({ ...resource, mimeType: resource.mimeType ?? undefined })) };
  });
  bridge.onmessage = asking.admit(({ content }) => {
    const prompt = textOf(content, limits.promptCharacters);
    return asking.carryOut({ kind: "message", subject: "", text: prompt }, () =>
      sendOnce((keys) =>
        client.call("POST /teams/:team/tasks/:task/messages", { ...address, ...keys, body: { prompt } }),
      ),
    );
  });
  // However many are open: to refuse the newest would leave Codex with an older state.
  bridge.onupdatemodelcontext = asking.admit(async ({ content = [], structuredContent }) => {
    const structured = structuredContent ? [JSON.stringify(structuredContent)] : [];
    const text = textOf(content, limits.appContextCharacters, structured);
    // Its result has no field for a failure.
    if ((await asking.carryOut({ kind: "context", subject: "", text })).isError) throw new Error(DECLINED);
    return {};
  }, Number.POSITIVE_INFINITY);
  bridge.onopenlink = asking.admit(({ url }) => {
    const href = webAddress(url);
    return asking.carryOut({ kind: "link", subject: href, text: "" }, () => open(href, "_blank", "noreferrer"));
  });
  bridge.ondownloadfile = asking.admit(async ({ contents }) => {
    const files = await filesOf(contents, (uri) => readResource(asking, uri));
    return asking.carryOut({ kind: "download", subject: describeFiles(files), text: "" }, () =>
      files.forEach(saveFile),
    );
  });
}
