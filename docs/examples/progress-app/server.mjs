// An MCP server with one tool and its app, over standard input and output. It needs only Node.
import { readFile, realpath, stat } from "node:fs/promises";
import path from "node:path";

const PAGE = { uri: "ui://progress/page.html", name: "Progress", mimeType: "text/html;profile=mcp-app" };
const ARTIFACT = "artifact:///";

const text = { type: "string" };
const listOf = (properties) => ({
  type: "array",
  items: { type: "object", properties, required: Object.keys(properties) },
});

const report = {
  name: "report",
  description: "Shows the user how a long job stands. Call it again after each stage, each time with the whole state.",
  inputSchema: {
    type: "object",
    properties: {
      title: text,
      percent: { type: "number", minimum: 0, maximum: 100 },
      stages: listOf({ name: text, status: { enum: ["waiting", "running", "done", "failed"] } }),
      metrics: listOf({ name: text, value: text }),
      artifacts: { type: "array", items: text, description: "Files, by their paths from the working directory." },
    },
    required: ["title", "percent", "stages"],
  },
  annotations: { readOnlyHint: true },
  _meta: { ui: { resourceUri: PAGE.uri } },
};

async function locate(name) {
  const file = await realpath(name);
  if (!file.startsWith(process.cwd() + path.sep)) throw new Error(`${name} is outside the working directory.`);
  return file;
}

async function describe(name) {
  const { size } = await stat(await locate(name));
  return { name, size, uri: ARTIFACT + name.split("/").map(encodeURIComponent).join("/") };
}

// It keeps nothing between calls, so it still serves the page's downloads after the task has slept.
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {}, resources: {} },
    serverInfo: { name: "progress", version: "1.0.0" },
  }),
  ping: () => ({}),
  "tools/list": () => ({ tools: [report] }),
  "resources/list": () => ({ resources: [PAGE] }),
  "tools/call": async ({ arguments: { artifacts = [], metrics = [], ...state } }) => ({
    content: [{ type: "text", text: `${state.title}: ${state.percent}%` }],
    structuredContent: { ...state, metrics, artifacts: await Promise.all(artifacts.map(describe)) },
  }),
  async "resources/read"({ uri }) {
    if (uri === PAGE.uri)
      return { contents: [{ ...PAGE, text: await readFile(new URL("page.html", import.meta.url), "utf8") }] };
    if (!uri.startsWith(ARTIFACT)) throw new Error(`There is no resource ${uri}.`);
    const file = await locate(decodeURIComponent(uri.slice(ARTIFACT.length)));
    return { contents: [{ uri, blob: await readFile(file, "base64") }] };
  },
};

async function answer({ method, params }) {
  if (!Object.hasOwn(methods, method)) return { error: { code: -32601, message: `There is no method ${method}.` } };
  try {
    return { result: await methods[method](params) };
  } catch ({ message }) {
    return { error: { code: -32602, message } };
  }
}

let rest = "";
for await (const chunk of process.stdin.setEncoding("utf8")) {
  const lines = (rest + chunk).split("\n");
  rest = lines.pop();
  for (const request of lines.map((line) => JSON.parse(line))) {
    if ("id" in request) console.log(JSON.stringify({ jsonrpc: "2.0", id: request.id, ...(await answer(request)) }));
  }
}
