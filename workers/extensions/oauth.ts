import type {
  AuthorizationServerMetadata,
  OAuthClientInformationMixed,
  OAuthTokens,
} from "@modelcontextprotocol/client";
import { messageOf, SlipwayError } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";

// OAuth with an MCP server, as its specification has it: discovery, registration, PKCE and a resource indicator.

/** Whom tokens come from, and for what. */
export type Issuer = {
  url: string;
  metadata: AuthorizationServerMetadata | undefined;
  client: OAuthClientInformationMixed;
  resource: string;
};

export type Attempt = { issuer: Issuer; verifier: string; redirectUri: string };

export type ClientChoice = {
  clientId?: string | undefined;
  clientSecret?: string | undefined;
  scope?: string | undefined;
};

/** It is large, and few requests need it. */
const sdk = () => import("@modelcontextprotocol/client");

const fetchFn = (url: string | URL, init?: RequestInit): Promise<Response> =>
  fetch(url, { ...init, signal: AbortSignal.timeout(limits.remoteAnswerMs) });

const failure = (step: string, cause: unknown, hint: string): SlipwayError =>
  new SlipwayError("server_unreachable", `${step}: ${messageOf(cause).slice(0, 500).replace(/\.$/, "")}.`, hint);

/** Gives the address at which the person consents. */
export async function beginOAuth(
  serverUrl: string,
  { redirectUri, state }: { redirectUri: string; state: string },
  choice: ClientChoice,
): Promise<Attempt & { url: string }> {
  const oauth = await sdk();
  try {
    const challenge = await fetchFn(serverUrl, {
      method: "POST",
      headers: { accept: "application/json, text/event-stream" },
    });
    const asked = oauth.extractWWWAuthenticateParams(challenge);
    await challenge.body?.cancel();
    const found = await oauth.discoverOAuthServerInfo(serverUrl, {
      resourceMetadataUrl: asked.resourceMetadataUrl,
      fetchFn,
    });
    const { authorizationServerUrl: url, authorizationServerMetadata: metadata, resourceMetadata } = found;
    if (!metadata) throw new Error("it names no authorisation server");
    const resource = resourceMetadata?.resource ?? serverUrl;
    // Otherwise a server could have a token made for another.
    if (!oauth.checkResourceAllowed({ requestedResource: serverUrl, configuredResource: resource }))
      throw new Error(`it asks for a token of ${resource}`);
    const scope = choice.scope ?? asked.scope ?? resourceMetadata?.scopes_supported?.join(" ");
    const clientMetadata = {
      client_name: "Slipway",
      redirect_uris: [redirectUri],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    };
    const client = choice.clientId
      ? { client_id: choice.clientId, client_secret: choice.clientSecret }
      : await oauth.registerClient(url, { metadata, clientMetadata, scope, fetchFn });
    const start = { metadata, clientInformation: client, redirectUrl: redirectUri, scope, state, resource };
    const { authorizationUrl, codeVerifier } = await oauth.startAuthorization(url, start);
    if (!/^https?:$/.test(authorizationUrl.protocol)) throw new Error("its sign-in is no web page");
    return {
      url: authorizationUrl.href,
      issuer: { url, metadata, client, resource },
      verifier: codeVerifier,
      redirectUri,
    };
  } catch (error) {
    const hint = `Check its address. If it registers no clients itself, register one that returns to ${redirectUri}, and give its id.`;
    throw failure("OAuth with the server could not begin", error, hint);
  }
}

export async function finishOAuth(
  { issuer, verifier, redirectUri }: Attempt,
  code: string,
  iss?: string,
): Promise<OAuthTokens> {
  const { url, metadata, client: clientInformation, resource } = issuer;
  const exchange = {
    metadata,
    clientInformation,
    resource,
    authorizationCode: code,
    iss,
    codeVerifier: verifier,
    redirectUri,
    fetchFn,
  };
  return (await sdk()).exchangeAuthorization(url, exchange).catch((error) => {
    throw failure("The server gave no token", error, "Authorise it again.");
  });
}

/** Nothing if the issuer has ended the grant. */
export async function refreshOAuth(
  { url, metadata, client, resource }: Issuer,
  refreshToken: string,
): Promise<OAuthTokens | undefined> {
  const refresh = { metadata, clientInformation: client, refreshToken, resource, fetchFn };
  return (await sdk()).refreshAuthorization(url, refresh).catch((error) => {
    if (["invalid_grant", "invalid_client", "unauthorized_client"].includes(error.code)) return undefined;
    throw failure("The server's token could not be renewed", error, "Try again in a moment.");
  });
}
