import { signInByLink } from "../auth/sessions.ts";
import type { Handlers } from "../http/handlers.ts";
import { readDeployment } from "../operator/deployment.ts";
import { loginHandlers } from "./logins.ts";
import { passkeyHandlers } from "./passkeys.ts";
import { providerHandlers } from "./provider-routes.ts";
import { listProviders } from "./providers.ts";

export const signInHandlers = {
  ...providerHandlers,
  ...passkeyHandlers,
  ...loginHandlers,

  async "GET /sign-in"({ env, http }) {
    const [providers, { signUp }] = await Promise.all([listProviders(http), readDeployment(env)]);
    return { providers: providers.map(({ id, kind, name }) => ({ id, kind, name })), signUp: signUp.mode };
  },

  async "POST /session"({ http, body }) {
    await signInByLink(http, body.code);
    return {};
  },
} satisfies Partial<Handlers>;
