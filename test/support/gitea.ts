import { execFileSync } from "node:child_process";
import fs from "node:fs";
import net from "node:net";
import { vi } from "vitest";
import { findSystemTool } from "../../cli/setup/system-tools.ts";
import { listenOnLoopback } from "./ports.ts";
import { Program } from "./processes.ts";
import { scratchDirectory } from "./scratch.ts";

const NOBODY = "65534";
const PASSWORD = "a-password-for-tests";

/** Opens a page or sends a form, and gives where that leads. */
type Visit = (address: string, form?: Record<string, string>) => Promise<string | null>;

export type Gitea = AsyncDisposable & {
  url: string;
  host: string;
  /** Creates an account, and gives a token of it. */
  addUser(name: string, scopes: string): string;
  /** Calls its API with a token, as `call(token, "POST /user/repos", body)`. */
  call(token: string, route: string, body?: object): Promise<unknown>;
  /** Signs in on its pages, for what its API cannot do. */
  browse(user: string): Promise<Visit>;
};

const settings = (home: string, port: number): string => `
WORK_PATH = ${home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[api]
MAX_RESPONSE_ITEMS = 2
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;

/** A real Gitea on loopback, whose lists have pages of two. */
export async function startGitea(): Promise<Gitea> {
  const probe = net.createServer();
  const port = await listenOnLoopback(probe);
  probe.close();
  const home = scratchDirectory();
  // It refuses to run as root, and another user may not be able to reach the checkout.
  fs.copyFileSync(findSystemTool("gitea"), `${home}/gitea`);
  fs.writeFileSync(`${home}/app.ini`, settings(home, port));
  execFileSync("chown", ["-R", `${NOBODY}:${NOBODY}`, home]);
  const command = (...args: string[]): string[] => [
    `--reuid=${NOBODY}`,
    `--regid=${NOBODY}`,
    "--clear-groups",
    `${home}/gitea`,
    "--config",
    `${home}/app.ini`,
    ...args,
  ];
  const options = { env: { PATH: "/usr/bin:/bin", HOME: home, USER: "git" }, cwd: home };
  const server = new Program("setpriv", command("web"), options);
  const url = `http://127.0.0.1:${port}`;
  await vi.waitFor(() => fetch(`${url}/api/v1/version`), { timeout: 60_000 });

  return {
    url,
    host: `127.0.0.1:${port}`,
    addUser(name, scopes) {
      const account = [
        "--username",
        name,
        "--email",
        `${name}@example.test`,
        "--password",
        PASSWORD,
        "--must-change-password=false",
      ];
      const token = ["--access-token", "--access-token-scopes", scopes];
      return String(execFileSync("setpriv", command("admin", "user", "create", ...account, ...token), options)).match(
        /\b[0-9a-f]{40}\b/,
      )[0];
    },
    async call(token, route, body) {
      const [method, path] = route.split(" ");
      const headers = { authorization: `token ${token}`, "content-type": "application/json" };
      const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
      const text = await response.text();
      if (!response.ok) throw new Error(`${route}: ${response.status} ${text}`);
      return text && JSON.parse(text);
    },
    async browse(user) {
      const cookies = new Map<string, string>();
      const visit: Visit = async (address, form) => {
        const headers = { cookie: [...cookies].map((pair) => pair.join("=")).join("; ") };
        const body = form && new URLSearchParams({ ...form, _csrf: cookies.get("_csrf") ?? "" });
        const response = await fetch(new URL(address, url), {
          method: body ? "POST" : "GET",
          headers,
          body,
          redirect: "manual",
        });
        if (response.status >= 400) throw new Error(`${address}: ${response.status}`);
        for (const cookie of response.headers.getSetCookie()) cookies.set(...cookie.split(/[=;]/, 2));
        return response.headers.get("location");
      };
      await visit("/user/login", { user_name: user, password: PASSWORD });
      await visit("/");
      return visit;
    },
    async [Symbol.asyncDispose]() {
      server.child.kill("SIGKILL");
      await server.outcome;
    },
  };
}
