import { randomInt } from "node:crypto";
import type { Role } from "../../protocol/access.ts";
import type { IssuedToken, NewToken } from "../../protocol/accounts.ts";
import type { ResponseOf, RouteName } from "../../protocol/api.ts";
import { Client, type Input } from "../../protocol/client.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import type { Entry } from "../../protocol/journal.ts";
import type { Task } from "../../protocol/tasks.ts";
import type { Transcript } from "../../protocol/transcript.ts";
import type { IdentityProvider } from "./identity-providers.ts";
import type { Install } from "./install.ts";
import { Journal } from "./journal.ts";
import { Passkey } from "./passkey.ts";

/** A client with cookies, at an address of its own, so that one test's sign-ins do not use up another's rate. */
export class Visitor {
  /** Passkeys need a host name. */
  readonly origin: string;
  readonly address = `198.18.${randomInt(256)}.${randomInt(256)}`;
  readonly cookies = new Map<string, string>();

  constructor(install: Install, host = "localhost") {
    this.origin = install.url.replace("127.0.0.1", host);
  }

  get headers(): Record<string, string> {
    const cookie = [...this.cookies].map(([name, value]) => `${name}=${value}`).join("; ");
    return { cookie, origin: this.origin, "x-forwarded-for": this.address };
  }

  /** It follows no redirect. */
  async fetch(url: string, { headers, ...request }: RequestInit = {}): Promise<Response> {
    const response = await fetch(new URL(url, this.origin), {
      ...request,
      headers: { ...this.headers, ...headers },
      redirect: "manual",
    });
    for (const cookie of response.headers.getSetCookie()) {
      const [, name = "", value] = cookie.match(/^([^=]+)=([^;]*)/) ?? [];
      if (value) this.cookies.set(name, value);
      else this.cookies.delete(name);
    }
    return response;
  }

  async call<Name extends RouteName>(name: Name, input: Input<Name>): Promise<ResponseOf<Name>> {
    const url = new Client({ url: this.origin }).url(name, input);
    const response = await this.fetch(url, { method: name.split(" ")[0], body: JSON.stringify(input.body) });
    const answer = await response.json();
    if (!response.ok) throw SlipwayError.from(answer.error);
    return answer;
  }

  /** Makes an account. Gives the team that the invitation was to. */
  async signUp(name: string, passkey: Passkey, invitation?: string): Promise<string | null> {
    const { options } = await this.call("POST /sign-up/passkey/options", { body: { name, invitation } });
    const body = { passkey: passkey.create(this.origin, options.challenge), invitation };
    return (await this.call("POST /sign-up/passkey", { body })).team;
  }

  /** Begins to sign in at the provider with this id, and chooses an account there. Gives the callback, not yet visited. */
  async approach(id: string, provider: IdentityProvider, login: string, invitation?: string): Promise<string> {
    const { url } = await this.call("POST /sign-in/providers/:provider", { provider: id, body: { invitation } });
    return provider.choose(url, login);
  }

  /** Visits a provider's callback. Gives the query of the page that it leads to, which has `joined` or `failed`. */
  async returnTo(callback: string): Promise<Record<string, string>> {
    const location = (await this.fetch(callback)).headers.get("location");
    if (!location) throw new Error(`${callback} leads nowhere.`);
    return Object.fromEntries(new URL(location, this.origin).searchParams);
  }

  async signIn(passkey: Passkey, invitation?: string): Promise<string | null> {
    const { options } = await this.call("POST /sign-in/passkey/options", {});
    const body = { passkey: passkey.prove(this.origin, options.challenge), invitation };
    return (await this.call("POST /sign-in/passkey", { body })).team;
  }

  /** The token that `slipway login` would get, with this visitor's approval. */
  async login(name = "A laptop"): Promise<string> {
    const { code, secret } = await this.call("POST /logins", { body: { name } });
    await this.call("PUT /account/logins/:code", { code, body: { approved: true } });
    return String((await this.call("POST /logins/token", { body: { secret } })).token);
  }
}

/** Somebody with a token for all that they may do. */
export class Colleague {
  readonly install: Install;
  readonly id: string;
  readonly name: string;
  readonly token: string;
  /** The team that `call` goes to, unless it names another. */
  team: string;

  constructor(install: Install, { id, name }: { id: string; name: string }, token: string, team: string) {
    this.install = install;
    this.id = id;
    this.name = name;
    this.token = token;
    this.team = team;
  }

  get client(): Client {
    return new Client({ url: this.install.url, token: this.token });
  }

  call<Name extends RouteName>(name: Name, input: Partial<Input<Name>> = {}): Promise<ResponseOf<Name>> {
    return this.client.call(name, { team: this.team, ...input });
  }

  /** Gives the code of an invitation to their team. */
  async invitation(role: Role = "member"): Promise<string> {
    return new URL((await this.call("POST /teams/:team/invitations", { body: { role } })).url).hash.slice(1);
  }

  async invite(name: string, role: Role = "member"): Promise<Colleague> {
    return signUp(this.install, name, await this.invitation(role));
  }

  /** The same person, in a new team of their own. */
  async found(name: string): Promise<Colleague> {
    const { id } = await this.call("POST /teams", { body: { name } });
    return new Colleague(this.install, this, this.token, id);
  }

  async signInUrl(): Promise<string> {
    return (await this.call("POST /sign-in-links")).url;
  }

  /** A browser in which they are signed in. */
  async browser(): Promise<Visitor> {
    const visitor = new Visitor(this.install);
    await visitor.call("POST /session", { body: { code: new URL(await this.signInUrl()).hash.slice(1) } });
    return visitor;
  }

  /** Follows a task until `condition` holds. */
  async until(task: string, condition: (head: Task, entries: readonly Entry[]) => unknown): Promise<Transcript<Task>> {
    const url = this.client.url("GET /teams/:team/tasks/:task/socket", { team: this.team, task });
    const journal = new Journal<Task>(url, this.token);
    const transcript = await journal.until(({ head, entries }) => condition(head, entries));
    journal.close();
    return transcript;
  }

  /** An API token for their team. */
  newToken(scope: NewToken["scope"], name = "A script"): Promise<IssuedToken> {
    return this.call("POST /account/tokens", { body: { team: this.team, name, scope } });
  }

  /** The same person, with another credential. */
  using({ token }: { token: string }): Colleague {
    return new Colleague(this.install, this, token, this.team);
  }
}

export async function operatorOf(install: Install): Promise<Colleague> {
  return new Colleague(install, await install.client.call("GET /account", {}), install.token, install.team);
}

/** Without an invitation, sign-up has to be open, and they are in no team yet. */
export async function signUp(install: Install, name: string, invitation?: string): Promise<Colleague> {
  const visitor = new Visitor(install);
  const team = await visitor.signUp(name, new Passkey(), invitation);
  return new Colleague(install, await visitor.call("GET /account", {}), await visitor.login(), team ?? "");
}
