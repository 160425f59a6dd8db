import { generateKeyPairSync, randomUUID } from "node:crypto";
import http from "node:http";
import { text } from "node:stream/consumers";
import { createEmulator } from "emulate";
import Provider from "oidc-provider";
import type { NewSignInProvider } from "../../protocol/sign-in.ts";
import type { Install } from "./install.ts";
import { listenOnLoopback } from "./ports.ts";

const CLIENT = { clientId: "slipway", clientSecret: `secret-${randomUUID()}` };

/** `login` is what the provider knows the account by. An address counts as verified unless it says otherwise. */
export type ProviderAccount = { login: string; name: string; email: string; verified?: boolean };

/** A sign-in provider on loopback. In a browser, its page has a button for each account, with the account's name. */
export type IdentityProvider = {
  url: string;
  /** For `startInstall`: the edge reaches no private address without them. */
  args: string[];
  /** What the operator enters. */
  settings: NewSignInProvider;
  /** Does what a person does on the page at `url`, and gives the address that they are sent back to. */
  choose(url: string, login: string): Promise<string>;
  close(): Promise<void>;
};

const allowing = (url: string): string[] => ["--allow-private", new URL(url).host];

/** Offers the provider on the install's sign-in page, as the operator. */
export async function addProvider(install: Install, id: string, { settings }: IdentityProvider): Promise<void> {
  await install.client.call("PUT /operator/providers/:provider", { provider: id, body: settings });
}

function choicePage(accounts: ProviderAccount[]): string {
  const buttons = accounts.map(({ login, name }) => `<button name="login" value="${login}">${name}</button>`);
  return `<!doctype html><html lang="en"><title>Choose an account</title><form method="post">${buttons.join("")}</form>`;
}

/** The library's own pages load fonts from the internet, so none of them is used. */
function oidcProvider(issuer: string, accounts: ProviderAccount[]): Provider {
  const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
  const provider = new Provider(issuer, {
    clients: [{ client_id: CLIENT.clientId, client_secret: CLIENT.clientSecret, redirect_uris: ["http://localhost/"] }],
    jwks: { keys: [key] },
    cookies: { keys: [randomUUID()] },
    claims: { email: ["email", "email_verified"], profile: ["name"] },
    features: { devInteractions: { enabled: false }, rpInitiatedLogout: { enabled: false } },
    pkce: { required: () => true },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    renderError(context, error) {
      context.body = error;
    },
    findAccount(_, sub: string) {
      const { name, email, verified = true } = accounts.find(({ login }) => login === sub) ?? {};
      return { accountId: sub, claims: () => ({ sub, name, email, email_verified: verified }) };
    },
  });
  // The install starts later, so its port cannot be registered.
  provider.Client.prototype.redirectUriAllowed = (uri: string): boolean =>
    /^http:\/\/(localhost|127\.0\.0\.1):\d+\/api\/v1\/sign-in\/providers\/\w+\/callback$/.test(uri);
  return provider;
}

/** The real `oidc-provider`. It reads `accounts` at each sign-in, so a test may change them. `path` is its issuer's. */
export async function startOidc(
  accounts: ProviderAccount[],
  name = "Single sign-on",
  path = "",
): Promise<IdentityProvider> {
  const server = http.createServer();
  const url = `http://127.0.0.1:${await listenOnLoopback(server)}${path}`;
  const provider = oidcProvider(url, accounts);
  const serveProtocol = provider.callback();

  server.on("request", async (request, response) => {
    // Without its session, the provider asks each time who is there.
    request.headers.cookie = request.headers.cookie?.replace(/\b_session[^;]*(; )?/g, "");
    request.url = request.url?.replace(/^[^?]*(?=\/\.well-known\/)/, "");
    if (!request.url?.startsWith("/interaction/")) return serveProtocol(request, response);
    if (request.method === "GET") return response.setHeader("content-type", "text/html").end(choicePage(accounts));
    const accountId = new URLSearchParams(await text(request)).get("login");
    const grant = new provider.Grant({ accountId, clientId: CLIENT.clientId });
    grant.addOIDCScope("openid email profile");
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  });

  async function choose(start: string, login: string): Promise<string> {
    const cookies: string[] = [];
    async function follow(address: string, request: RequestInit = {}): Promise<string> {
      const response = await fetch(address, {
        ...request,
        headers: { cookie: cookies.join("; ") },
        redirect: "manual",
      });
      const location = response.headers.get("location");
      if (!location) throw new Error(`The provider answered ${response.status}: ${await response.text()}`);
      cookies.push(...response.headers.getSetCookie().map((cookie) => cookie.replace(/;.*/, "")));
      return new URL(location, url).href;
    }
    const page = await follow(start);
    return follow(await follow(page, { method: "POST", body: new URLSearchParams({ login }) }));
  }

  async function close(): Promise<void> {
    server.closeAllConnections();
    await server[Symbol.asyncDispose]();
  }

  return { url, args: allowing(url), settings: { kind: "oidc", name, url, ...CLIENT }, choose, close };
}

/** GitHub, as `emulate` plays it. Every address there is verified, and it takes any client. */
export async function startGitHub(accounts: Omit<ProviderAccount, "verified">[]): Promise<IdentityProvider> {
  const seed = { github: { users: accounts } };
  const emulator = await createEmulator({ service: "github", hostname: "127.0.0.1", port: 0, seed });
  const url = `http://127.0.0.1:${new URL(emulator.url).port}`;

  async function choose(start: string, login: string): Promise<string> {
    const body = new URLSearchParams([...new URL(start).searchParams, ["login", login]]);
    const response = await fetch(`${url}/login/oauth/callback`, { method: "POST", body, redirect: "manual" });
    return String(response.headers.get("location"));
  }

  const settings = { kind: "github", name: "GitHub", url, apiUrl: url, ...CLIENT } as const;
  return { url, args: allowing(url), settings, choose, close: () => emulator.close() };
}
