import { generateKeyPairSync, randomUUID } from "node:crypto";
import type http from "node:http";
import { text } from "node:stream/consumers";
import { jwtVerify } from "jose";
import { postAsForge } from "./events.ts";
import { git, type Remote } from "./git.ts";
import { GitServer } from "./git-server.ts";
import { readDescriptions } from "./github-description.ts";

/** Fewer than any client asks for, so that every list has pages. */
const PAGE = 2;
const CLIENT = { id: "Iv1.client", secret: "client-secret", webhookSecret: "webhook-secret" };

class Refusal extends Error {
  readonly status: number;
  readonly headers: object;

  constructor(status: number, message: string, headers = {}) {
    super(message);
    Object.assign(this, { status, headers });
  }
}

type Grant = { login?: string; owner?: string; repositories?: string[]; mayWrite: boolean };

/**
 * A GitHub Enterprise Server: real Git and Git LFS transport, the pages of an App's set-up, and the part of the API that
 * Slipway uses. Every request and every answer of that is held against GitHub's published descriptions.
 */
export class GitHub extends GitServer {
  /** Where a request or an answer departed from a description. */
  readonly faults: string[] = [];
  readonly pulls = [];
  readonly issues = [];
  readonly calls: { route: string; at: number }[] = [];
  readonly news = { runs: [], statuses: [], reviews: [], lineComments: [], comments: [], log: "" };
  /** `admins` own the account, and `members` can only see the installation. */
  readonly installations: { id: number; account: string; admins: string[]; members: string[] }[] = [];
  /** Who is signed in on its pages, and the installation that they make there. */
  visitor = { login: "", installation: 0 };
  manifest;
  /** By route: what happens to its next request. */
  readonly mishaps = new Map<string, "dropAnswer" | "rateLimit" | "slowDown" | "refuse">();
  readonly #descriptions = readDescriptions();
  readonly #keys = generateKeyPairSync("rsa", { modulusLength: 2048 });
  readonly #grants = new Map<string, Grant>();
  readonly #codes = new Map<string, string>();
  readonly #repositories = new Map<string, Remote>();

  get url(): string {
    return `http://${this.host}`;
  }

  /** Hosts a private repository, and gives its address. */
  add(name: string, remote: Remote): string {
    this.#repositories.set(name, remote);
    return this.serve(remote, `${name}.git`);
  }

  token(grant: Grant): string {
    const token = `ghs_${randomUUID()}`;
    this.#grants.set(token, grant);
    return token;
  }

  /** Sends an event, by default as its App's webhook does. */
  send(event: object, { url = this.manifest.hook_attributes.url, secret = CLIENT.webhookSecret, asForm = false } = {}) {
    const json = JSON.stringify(event);
    return postAsForge(url, secret, asForm ? String(new URLSearchParams({ payload: json })) : json);
  }

  /** Adds to one of the lists of `news`, on an issue or a pull request. */
  write(list: "comments" | "reviews" | "lineComments", number: number, fields: object) {
    const id = Object.values(this.news).flat().length + 1;
    const time = { [list === "reviews" ? "submitted_at" : "created_at"]: new Date().toISOString() };
    this.news[list].push({ id, html_url: `${this.url}/issues/${number}#${id}`, ...time, ...fields });
    return this.news[list].at(-1);
  }

  on(list: "comments" | "reviews" | "lineComments", number: number | string) {
    return this.news[list].filter(({ id, html_url }) => !id || html_url.includes(`/${number}#`));
  }

  #reaches({ owner, repositories }: Grant, name: string): boolean {
    const [account, repository] = name.split("/");
    return (
      this.#repositories.has(name) && (owner ?? account) === account && (repositories?.includes(repository) ?? true)
    );
  }

  protected override admits({ headers, url }: http.IncomingMessage): boolean {
    const grant = this.#grants.get(atob(headers.authorization?.slice("Basic ".length) ?? "").split(":")[1]);
    return (
      grant && this.#reaches(grant, url.slice(1).split(".git/")[0]) && (grant.mayWrite || !url.includes("receive-pack"))
    );
  }

  protected override answer(request: http.IncomingMessage, response: http.ServerResponse): void {
    if (request.url.includes(".git/")) super.answer(request, response);
    else
      this.#answerWeb(request, response).catch((error) => {
        this.faults.push(`${request.method} ${request.url}: ${error.message}`);
        response.writeHead(500).end();
      });
  }

  async #answerWeb(request: http.IncomingMessage, response: http.ServerResponse): Promise<unknown> {
    const { pathname, searchParams: query } = new URL(request.url, this.url);
    const sent = await text(request);
    const json = (status, value, headers = {}) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(value));
    const sendBack = (address, more = {}) => {
      const code = randomUUID();
      this.#codes.set(code, this.visitor.login);
      response
        .writeHead(302, { location: `${address}?${new URLSearchParams({ code, state: query.get("state"), ...more })}` })
        .end();
    };
    if (pathname.endsWith("/settings/apps/new")) {
      this.manifest = JSON.parse(new URLSearchParams(sent).get("manifest"));
      return sendBack(this.manifest.redirect_url);
    }
    if (pathname.endsWith("/installations/new"))
      return sendBack(this.manifest.callback_urls[0], { installation_id: this.visitor.installation });
    if (pathname === "/login/oauth/authorize") return sendBack(this.manifest.callback_urls[0]);
    if (pathname === "/login/oauth/access_token") {
      const { code, client_secret } = JSON.parse(sent);
      const login = client_secret === CLIENT.secret && this.#codes.get(code);
      return json(
        200,
        login ? { access_token: this.token({ login, mayWrite: false }) } : { error_description: "The code is wrong." },
      );
    }
    if (pathname === "/logs") return response.end(this.news.log);
    if (pathname === "/api/graphql") {
      const { query: mutation, variables } = JSON.parse(sent);
      this.pulls.find(({ node_id }) => node_id === variables.id).draft = mutation.includes("convertPullRequestToDraft");
      return json(200, { data: {} });
    }

    const asked = `${request.method} ${pathname.replace(/^\/api\/v3/, "")}`;
    const pattern = (route) => new RegExp(`^${route.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`);
    const route = Object.keys(this.#routes).find((each) => pattern(each).test(asked));
    if (!route) return json(404, { message: "Not Found" });
    const body = sent ? JSON.parse(sent) : undefined;
    for (const description of this.#descriptions) description.checkRequest(route, query, body);
    if (!request.headers["user-agent"]) throw new Error("GitHub refuses a request without a user agent.");
    const reply = (status, value, headers) =>
      json(status, this.#descriptions.map((each) => each.answer(route, status, value)).at(-1), headers);

    const mishap = this.mishaps.get(route);
    this.calls.push({ route, at: Date.now() });
    this.mishaps.delete(route);
    const headers = {};
    const page = (items) => {
      const end = Number(query.get("page") ?? 1) * PAGE;
      if (items.length > end) headers.link = `<${this.url}${pathname}?page=${end / PAGE + 1}>; rel="next"`;
      return items.slice(end - PAGE, end);
    };
    try {
      const reset = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(Math.round(Date.now() / 1000) + 590) };
      if (mishap === "rateLimit") throw new Refusal(403, "API rate limit exceeded", reset);
      if (mishap === "slowDown")
        throw new Refusal(403, "You have exceeded a secondary rate limit", { "retry-after": "2" });
      if (mishap === "refuse") throw new Refusal(403, "Resource not accessible by integration");
      const bearer = request.headers.authorization?.replace("Bearer ", "");
      const grant = this.#grants.get(bearer);
      const { owner, repo, ...params } = asked.match(pattern(route)).groups ?? {};
      if (!grant && !route.includes(" /app")) throw new Refusal(401, "Bad credentials");
      if (repo && !this.#reaches(grant, `${owner}/${repo}`)) throw new Refusal(404, "Not Found");
      if (repo && request.method !== "GET" && !grant.mayWrite) throw new Refusal(403, "Resource not accessible");
      if (route.endsWith("/logs")) return response.writeHead(302, { location: `${this.url}/logs` }).end();
      const value = await this.#routes[route]({
        ...params,
        name: `${owner}/${repo}`,
        owner,
        grant,
        bearer,
        body,
        query,
        page,
      });
      const status = request.method === "POST" && !route.endsWith("/reviews") ? 201 : 200;
      return mishap === "dropAnswer" ? response.destroy() : reply(status, value, headers);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return reply(error.status, { message: error.message }, error.headers);
    }
  }

  #listed(grant: Grant) {
    const names = [...this.#repositories.keys()].filter((name) => this.#reaches(grant, name));
    return names.map((name) => ({ full_name: name, clone_url: `${this.url}/${name}.git`, private: true }));
  }

  #pull({ name, head, base, ...pull }) {
    return {
      ...pull,
      head: { ref: head, sha: git(this.#repositories.get(name).url, "rev-parse", head), repo: { id: 1 } },
      base: { ref: base, repo: { id: 1 } },
    };
  }

  readonly #routes = {
    "POST /app-manifests/{code}/conversions": ({ code }) => {
      if (!this.#codes.delete(code)) throw new Refusal(404, "Not Found");
      const pem = this.#keys.privateKey.export({ type: "pkcs1", format: "pem" });
      return {
        name: this.manifest.name,
        html_url: `${this.url}/github-apps/slipway`,
        client_id: CLIENT.id,
        client_secret: CLIENT.secret,
        pem,
        webhook_secret: this.manifest.hook_attributes ? CLIENT.webhookSecret : null,
      };
    },
    "POST /app/installations/{installation_id}/access_tokens": async ({ installation_id, bearer, body }) => {
      await jwtVerify(bearer, this.#keys.publicKey, { issuer: CLIENT.id, maxTokenAge: "10 minutes" });
      const owner = this.installations.find(({ id }) => id === Number(installation_id)).account;
      return { token: this.token({ owner, repositories: body.repositories, mayWrite: !body.permissions }) };
    },
    "GET /user": ({ grant }) => ({ login: grant.login }),
    "GET /user/installations": ({ grant, page }) => {
      const seen = this.installations.filter(({ admins, members }) => [...admins, ...members].includes(grant.login));
      return { installations: page(seen).map(({ id, account }) => ({ id, account: { login: account } })) };
    },
    "GET /user/memberships/orgs/{org}": ({ org, grant }) => {
      const { admins } = this.installations.find(({ account }) => account === org);
      return { state: "active", role: admins.includes(grant.login) ? "admin" : "member" };
    },
    "GET /user/repos": ({ grant, page }) => page(this.#listed(grant)),
    "GET /installation/repositories": ({ grant, page }) => ({ repositories: page(this.#listed(grant)) }),
    "GET /repos/{owner}/{repo}": ({ owner }) => ({ owner: { login: owner } }),
    "GET /repos/{owner}/{repo}/branches": ({ name, page }) =>
      page(git(this.#repositories.get(name).url, "branch", "--format=%(refname:short)").split("\n")).map((branch) => ({
        name: branch,
      })),
    "GET /repos/{owner}/{repo}/pulls": ({ name, owner, query }) =>
      this.pulls
        .filter(
          (pull) =>
            pull.name === name && pull.state === query.get("state") && `${owner}:${pull.head}` === query.get("head"),
        )
        .map((pull) => this.#pull(pull)),
    // It takes a second pull request from one branch, so that only Slipway's own care prevents one.
    "POST /repos/{owner}/{repo}/pulls": ({ name, body }) => {
      if (body.draft && name.endsWith("/no-drafts")) throw new Refusal(422, "Draft pull requests are not supported");
      const number = this.pulls.length + 1;
      this.pulls.push({
        ...body,
        name,
        number,
        node_id: `PR_${number}`,
        state: "open",
        html_url: `${this.url}/${name}/pull/${number}`,
      });
      return this.#pull(this.pulls.at(-1));
    },
    "GET /repos/{owner}/{repo}/pulls/{pull_number}": ({ pull_number }) => this.#pull(this.pulls[pull_number - 1]),
    "PATCH /repos/{owner}/{repo}/pulls/{pull_number}": ({ pull_number, body }) =>
      this.#pull(Object.assign(this.pulls[pull_number - 1], body)),
    "GET /repos/{owner}/{repo}/commits/{ref}/check-runs": ({ page }) => ({ check_runs: page(this.news.runs) }),
    "GET /repos/{owner}/{repo}/commits/{ref}/status": ({ page }) => ({ statuses: page(this.news.statuses) }),
    "GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs": () => undefined,
    "GET /repos/{owner}/{repo}/commits/{commit_sha}/pulls": ({ commit_sha, page }) =>
      page(this.pulls.map((pull) => this.#pull(pull)).filter(({ head }) => head.sha === commit_sha)),
    "GET /repos/{owner}/{repo}/pulls/{pull_number}/files": ({ name, pull_number, page }) => {
      const { head, base } = this.pulls[pull_number - 1];
      const diff = (...args) => git(this.#repositories.get(name).url, "diff", `${base}...${head}`, ...args);
      return page(diff("--name-only").split("\n")).map((filename) => ({
        filename,
        patch: diff("--", filename).replace(/^.*?(?=@@)/s, ""),
      }));
    },
    "GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews": ({ pull_number, page }) =>
      page(this.on("reviews", pull_number)),
    "POST /repos/{owner}/{repo}/pulls/{pull_number}/reviews": ({
      pull_number,
      body: { body, commit_id, comments },
    }) => {
      const review = this.write("reviews", pull_number, { body, commit_id, state: "COMMENTED" });
      for (const comment of comments)
        this.write("lineComments", pull_number, { ...comment, pull_request_review_id: review.id });
      return review;
    },
    "GET /repos/{owner}/{repo}/pulls/{pull_number}/comments": ({ pull_number, page }) =>
      page(this.on("lineComments", pull_number)),
    "GET /repos/{owner}/{repo}/issues/comments/{comment_id}": ({ comment_id }) =>
      this.news.comments.find(({ id }) => id === Number(comment_id)),
    "GET /repos/{owner}/{repo}/issues/{issue_number}": ({ issue_number }) => {
      const pull = this.pulls[issue_number - 1];
      if (pull) return { title: pull.title, body: pull.body, html_url: pull.html_url, pull_request: {} };
      return this.issues.find(({ number }) => number === Number(issue_number));
    },
    "GET /repos/{owner}/{repo}/issues/{issue_number}/comments": ({ issue_number, page }) =>
      page(this.on("comments", issue_number)),
    "POST /repos/{owner}/{repo}/issues/{issue_number}/comments": ({ issue_number, body }) =>
      this.write("comments", issue_number, body),
  };
}
