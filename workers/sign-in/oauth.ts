import * as client from "openid-client";
import { z } from "zod";
import { limits } from "../../protocol/limits.ts";
import type { ProviderRow } from "./tables.ts";

/** Who a provider says has signed in. `email` is there only if the provider has verified it. */
export type Profile = { subject: string; name: string; login: string; email: string | null };

export type Provider = Omit<ProviderRow, "sealedSecret"> & { clientSecret: string };

/** What ties a provider's answer to the browser that asked. */
export type Checks = { state: string; nonce: string; verifier: string };

type Tokens = Awaited<ReturnType<typeof client.authorizationCodeGrant>>;

type Dialect = {
  scope: string;
  hasIdToken: boolean;
  configure(provider: Provider): Promise<client.Configuration>;
  profile(configuration: client.Configuration, tokens: Tokens, provider: Provider): Promise<Profile>;
};

const OTHER_ISSUER = "OAUTH_JSON_ATTRIBUTE_COMPARISON_FAILED";
const timeout = limits.remoteAnswerMs / 1000;
const Text = z.string().min(1).optional().catch(undefined);

const Claims = z.object({
  sub: z.string(),
  name: Text,
  preferred_username: Text,
  email: Text,
  // Amazon Cognito sends a string.
  email_verified: z.literal([true, "true"]).optional().catch(undefined),
});

const GitHubUser = z.object({ id: z.number(), login: z.string(), name: Text });
const GitHubEmails = z.array(z.object({ email: z.string(), primary: z.boolean(), verified: z.boolean() }));

/** The operator chose the address, and may have chosen plain HTTP. */
const leniency = ({ url }: Provider): (typeof client.allowInsecureRequests)[] =>
  url.startsWith("http:") ? [client.allowInsecureRequests] : [];

/** The library's own escapes `-` and `_` too, which Gitea does not undo. Escaping less suits every provider. */
const basicAuthentication =
  (secret: string): client.ClientAuth =>
  (_server, { client_id }, _body, headers) =>
    headers.set("authorization", `Basic ${btoa([client_id, secret].map(encodeURIComponent).join(":"))}`);

const DIALECTS: Record<ProviderRow["kind"], Dialect> = {
  oidc: {
    scope: "openid email profile",
    hasIdToken: true,
    configure(provider) {
      const { url, clientId, clientSecret } = provider;
      // HTTP Basic is the protocol's default, and the one that a provider need not list.
      const authenticate: client.ClientAuth = (server, ...rest) => {
        const takesBasic = server.token_endpoint_auth_methods_supported?.includes("client_secret_basic") ?? true;
        (takesBasic ? basicAuthentication : client.ClientSecretPost)(clientSecret)(server, ...rest);
      };
      const discover = (issuer: string): Promise<client.Configuration> =>
        client.discovery(new URL(issuer), clientId, undefined, authenticate, { timeout, execute: leniency(provider) });
      // The address is stored without a slash at its end, and some issuers, such as Authentik's, have one.
      return discover(url).catch((error: unknown) => {
        if (error instanceof client.ClientError && error.code === OTHER_ISSUER) return discover(`${url}/`);
        throw error;
      });
    },
    async profile(configuration, tokens) {
      const inToken = Claims.parse(tokens.claims());
      const mustAsk = !inToken.email && configuration.serverMetadata().userinfo_endpoint;
      const claims = mustAsk
        ? Claims.parse(await client.fetchUserInfo(configuration, tokens.access_token, inToken.sub))
        : inToken;
      const login = claims.email ?? claims.preferred_username ?? claims.sub;
      const email = claims.email_verified ? (claims.email ?? null) : null;
      return { subject: inToken.sub, name: claims.name ?? inToken.name ?? login, login, email };
    },
  },
  github: {
    scope: "user:email",
    hasIdToken: false,
    async configure(provider) {
      const issuer = `${provider.url}/login/oauth`;
      const server = {
        issuer,
        authorization_endpoint: `${issuer}/authorize`,
        token_endpoint: `${issuer}/access_token`,
      };
      const configuration = new client.Configuration(server, provider.clientId, provider.clientSecret);
      configuration.timeout = timeout;
      for (const allow of leniency(provider)) allow(configuration);
      return configuration;
    },
    async profile(configuration, tokens, { url, apiUrl }) {
      const api = apiUrl ?? (url === "https://github.com" ? "https://api.github.com" : `${url}/api/v3`);
      const read = async (path: string): Promise<unknown> =>
        (await client.fetchProtectedResource(configuration, tokens.access_token, new URL(api + path), "GET")).json();
      const [user, emails] = await Promise.all([read("/user"), read("/user/emails")]);
      const { id, login, name } = GitHubUser.parse(user);
      // A GitHub App may lack the right to read addresses.
      const primary = GitHubEmails.safeParse(emails).data?.find(({ primary, verified }) => primary && verified);
      return { subject: String(id), name: name ?? login, login, email: primary?.email ?? null };
    },
  },
};

export async function beginAt(provider: Provider, callbackUrl: string): Promise<{ url: string; checks: Checks }> {
  const { configure, scope, hasIdToken } = DIALECTS[provider.kind];
  const checks = {
    state: client.randomState(),
    nonce: client.randomNonce(),
    verifier: client.randomPKCECodeVerifier(),
  };
  const url = client.buildAuthorizationUrl(await configure(provider), {
    redirect_uri: callbackUrl,
    scope,
    state: checks.state,
    code_challenge: await client.calculatePKCECodeChallenge(checks.verifier),
    code_challenge_method: "S256",
    ...(hasIdToken && { nonce: checks.nonce }),
  });
  return { url: url.href, checks };
}

export async function finishAt(
  provider: Provider,
  returnedTo: URL,
  { state, nonce, verifier }: Checks,
): Promise<Profile> {
  const { configure, profile, hasIdToken } = DIALECTS[provider.kind];
  const configuration = await configure(provider);
  const expected = { expectedState: state, pkceCodeVerifier: verifier, ...(hasIdToken && { expectedNonce: nonce }) };
  return profile(configuration, await client.authorizationCodeGrant(configuration, returnedTo, expected), provider);
}
