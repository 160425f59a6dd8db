import { createHmac, randomUUID } from "node:crypto";
import http from "node:http";
import { text } from "node:stream/consumers";
import { listenOnLoopback } from "./ports.ts";

export const LINEAR_APP = { clientId: "client", clientSecret: "client-secret", webhookSecret: "lin_wh_secret" };
const SCOPES = ["read", "write", "app:assignable", "app:mentionable"];
const UUID_V4 = /^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/;
const STATES = { todo: "unstarted", reviewing: "started", doing: "started" };

export type LinearUser = { id: string; name: string; email: string };

/** A workspace with one app in it, which acts as Linear's developer documentation describes. */
export class Linear {
  /** Where a request departed from that documentation. */
  readonly faults: string[] = [];
  readonly requests: { query: string; variables: object; at: number }[] = [];
  /** What happens to its next requests. */
  readonly mishaps: ("dropAnswer" | "rateLimit" | "outage")[] = [];
  readonly tokens = new Set<string>();
  readonly comments = new Map<string, { body: string; user: { id: string } }>();
  hookUrl = "";
  host = "";
  readonly #issues = new Map();
  readonly #sessions = new Map();
  readonly #activities = new Set<string>();
  readonly #server = http.createServer((request, response) =>
    this.#answer(request, response).catch((error) => {
      this.faults.push(error.message);
      response.writeHead(400).end(JSON.stringify({ errors: [{ message: error.message }] }));
    }),
  );

  async listen(): Promise<this> {
    this.host = `127.0.0.1:${await listenOnLoopback(this.#server)}`;
    return this;
  }

  get url(): string {
    return `http://${this.host}`;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  addIssue(title: string, description: string | null = null, key = "ENG") {
    const identifier = `${key}-${this.#issues.size + 1}`;
    const issue = {
      id: randomUUID(),
      identifier,
      title,
      description,
      url: `${this.url}/issue/${identifier}`,
      team: { id: key, key, name: key },
      state: "todo",
    };
    this.#issues.set(issue.id, issue);
    return issue;
  }

  /** A delegation, or with `words` a mention. Gives the session, and the means to go on in it. */
  begin(issue, creator: LinearUser | null, words?: string) {
    const comment = {
      id: randomUUID(),
      body: words ?? "This thread is for an agent session.",
      userId: words ? creator.id : null,
    };
    const agentSession = { id: randomUUID(), status: "pending", creator, comment, issue };
    const session = { activities: [], links: [], beganAt: Date.now() };
    this.#sessions.set(agentSession.id, session);
    const common = { type: "AgentSessionEvent", organizationId: "workspace", agentSession };
    const promptContext =
      issue &&
      `<issue identifier="${issue.identifier}"><title>${issue.title}</title><description>${issue.description}</description></issue>`;
    return Object.assign(session, {
      event: { ...common, action: "created", promptContext },
      prompt: (user: LinearUser, body: string, signal: string | null = null) => ({
        ...common,
        action: "prompted",
        agentActivity: { id: randomUUID(), user, signal, content: { type: "prompt", body } },
      }),
      last: () => session.activities.at(-1),
    });
  }

  /** Each try of a delivery is stamped and signed anew. */
  async send(event: object, { secret = LINEAR_APP.webhookSecret, at = Date.now() } = {}) {
    const body = JSON.stringify({ ...event, webhookTimestamp: at });
    const headers = { "linear-signature": createHmac("sha256", secret).update(body).digest("hex") };
    const response = await fetch(this.hookUrl, { method: "POST", headers, body });
    return { status: response.status, ...(await response.json()) };
  }

  async #answer(request: http.IncomingMessage, response: http.ServerResponse): Promise<unknown> {
    const sent = await text(request);
    const json = (status, value, headers = {}) => response.writeHead(status, headers).end(JSON.stringify(value));
    const fail = (status, code, headers?) =>
      json(status, { errors: [{ message: code, extensions: { code } }] }, headers);
    if (request.url === "/oauth/token") return json(...this.#token(new URLSearchParams(sent), request));
    if (request.url !== "/graphql") throw new Error(`Linear has no ${request.url}.`);
    if (!this.tokens.has(request.headers.authorization?.replace("Bearer ", "")))
      return fail(401, "AUTHENTICATION_ERROR");

    const { query, variables } = JSON.parse(sent);
    this.requests.push({ query, variables, at: Date.now() });
    const mishap = this.mishaps.shift();
    if (mishap === "outage") return response.writeHead(502).end("Bad gateway");
    const spent = { "x-ratelimit-requests-remaining": "0", "x-ratelimit-requests-reset": String(Date.now() + 2000) };
    if (mishap === "rateLimit") return fail(400, "RATELIMITED", spent);
    const [, field] = query.match(/\{\s*(\w+)/);
    const value = this.#fields[field](variables);
    if (mishap === "dropAnswer") return response.destroy();
    return value ? json(200, { data: { [field]: value } }) : fail(200, "INPUT_ERROR");
  }

  #token(form: URLSearchParams, { headers }: http.IncomingMessage): [number, object] {
    if (!headers["content-type"].startsWith("application/x-www-form-urlencoded"))
      throw new Error("A token is asked for with a form.");
    if (form.get("grant_type") !== "client_credentials" || form.get("scope") !== SCOPES.join())
      throw new Error(`An agent needs ${SCOPES}.`);
    if (form.get("client_id") !== LINEAR_APP.clientId || form.get("client_secret") !== LINEAR_APP.clientSecret)
      return [400, { error: "invalid_client", error_description: "Invalid client: client is invalid" }];
    const token = randomUUID();
    this.tokens.add(token);
    return [200, { access_token: token, token_type: "Bearer", expires_in: 2_591_999 }];
  }

  readonly #fields = {
    viewer: () => ({ displayName: "slipway", organization: { id: "workspace", name: "Acme" } }),
    issue: ({ id }) => ({
      state: { type: STATES[this.#issues.get(id).state] },
      team: {
        states: {
          nodes: [
            { id: "reviewing", position: 3 },
            { id: "doing", position: 2 },
          ],
        },
      },
    }),
    comment: ({ id }) => this.comments.get(id),
    issueUpdate: ({ id, input }) => Object.assign(this.#issues.get(id), { state: input.stateId }) && { success: true },
    agentActivity: ({ id }) => this.#activities.has(id) && { id },
    agentActivityCreate: ({ input: { id, agentSessionId, content, ephemeral } }) => {
      if (!UUID_V4.test(id) || this.#activities.has(id)) throw new Error("An activity's id is a new UUID v4.");
      if (!["thought", "response", "error"].includes(content.type) || !content.body)
        throw new Error("That is no activity with a body.");
      if (ephemeral && content.type !== "thought") throw new Error("A last word cannot be ephemeral.");
      this.#activities.add(id);
      this.#sessions.get(agentSessionId).activities.push({ ...content, at: Date.now() });
      return { success: true };
    },
    agentSessionUpdate: ({ id, input }) =>
      this.#sessions.get(id).links.push(...input.addedExternalUrls) && { success: true },
  };
}
