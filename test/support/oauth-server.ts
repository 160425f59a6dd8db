import { hash, randomUUID } from "node:crypto";
import { json, text } from "node:stream/consumers";
import { serveEverything } from "./everything.ts";

/** The reference MCP server behind OAuth. It registers clients, checks PKCE and the resource, and takes a refresh token once. */
export async function serveProtected() {
  const redirects = new Map<string, string[]>();
  const codes = new Map<string, URLSearchParams>();
  const [accessTokens, refreshTokens] = [new Set<string>(), new Set<string>()];
  const issued: string[] = [];

  function grant(form: URLSearchParams): object | undefined {
    const asked = codes.get(form.get("code"));
    codes.delete(form.get("code"));
    const isProven = asked?.get("code_challenge") === hash("sha256", form.get("code_verifier") ?? "", "base64url");
    if (form.get("resource") !== server.url || !(isProven || refreshTokens.delete(form.get("refresh_token"))))
      return undefined;
    const [access, refresh] = [`access-${randomUUID()}`, `refresh-${randomUUID()}`];
    accessTokens.add(access);
    refreshTokens.add(refresh);
    issued.push(access);
    return { access_token: access, refresh_token: refresh, token_type: "Bearer", expires_in: 3600 };
  }

  const server = await serveEverything(async (request, response) => {
    const origin = `http://${server.host}`;
    const { pathname, searchParams } = new URL(request.url, origin);
    const answer = (body: object, status = 200) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    switch (pathname) {
      case "/mcp": {
        if (accessTokens.has(request.headers.authorization?.replace("Bearer ", ""))) return false;
        return response.writeHead(401, { "www-authenticate": `Bearer resource_metadata="${origin}/resource"` }).end();
      }
      case "/resource":
        return answer({ resource: server.url, authorization_servers: [origin] });
      case "/.well-known/oauth-authorization-server":
        return answer({
          issuer: origin,
          authorization_endpoint: `${origin}/consent`,
          token_endpoint: `${origin}/token`,
          registration_endpoint: `${origin}/register`,
          response_types_supported: ["code"],
          code_challenge_methods_supported: ["S256"],
        });
      case "/register": {
        const [client, id] = [await json(request), randomUUID()];
        redirects.set(id, client.redirect_uris);
        return answer({ ...client, client_id: id }, 201);
      }
      case "/consent": {
        const [code, back] = [randomUUID(), searchParams.get("redirect_uri")];
        if (!redirects.get(searchParams.get("client_id"))?.includes(back))
          return answer({ error: "invalid_client" }, 400);
        codes.set(code, searchParams);
        const link = `${back}?code=${code}&state=${searchParams.get("state")}`;
        return response.writeHead(200, { "content-type": "text/html" }).end(`<a href="${link}">Allow</a>`);
      }
      case "/token": {
        const tokens = grant(new URLSearchParams(await text(request)));
        return tokens ? answer(tokens) : answer({ error: "invalid_grant" }, 400);
      }
      default:
        return answer({}, 404);
    }
  });

  return {
    ...server,
    /** Every access token so far. */
    issued,
    expire: () => accessTokens.clear(),
    revoke(): void {
      accessTokens.clear();
      refreshTokens.clear();
    },
    /** Presses Allow on the page at `url`, and gives what that sends back. */
    async consent(url: string): Promise<{ code: string; state: string }> {
      const [, link] = (await (await fetch(url)).text()).match(/href="(.*?)"/);
      return Object.fromEntries(new URL(link).searchParams);
    },
  };
}
