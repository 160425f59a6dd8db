import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { afterAll, describe, expect, test } from "vitest";
import { Client } from "../../protocol/client.ts";
import { DAY } from "../../protocol/limits.ts";
import { addProvider, type ProviderAccount, startGitHub, startOidc } from "../support/identity-providers.ts";
import { startInstall } from "../support/install.ts";
import { PlainSocket } from "../support/knock.ts";
import { Passkey } from "../support/passkey.ts";
import { operatorOf, Visitor } from "../support/people.ts";
import { changeStored } from "../support/stored.ts";

const accounts: ProviderAccount[] = [];
const providers = {
  work: await startOidc(accounts),
  // Its issuer has a path that ends in a slash, as Authentik's has.
  other: await startOidc(accounts, "Other", "/application/o/slipway/"),
  github: await startGitHub([{ login: "coder", name: "Coder", email: "coder@example.test" }]),
};
const args = Object.values(providers).flatMap(({ args }) => args);
const install = await startInstall({ args: [...args, "--no-runner"] });
afterAll(() => Promise.all([install, ...Object.values(providers)].map((each) => each.close())));
for (const [id, provider] of Object.entries(providers)) await addProvider(install, id, provider);
const operator = await operatorOf(install);
const { team } = operator;

const refusal = (promise: Promise<unknown>): Promise<string> =>
  promise.then(
    () => "not refused",
    ({ code }) => code,
  );
const outcomesOf = async (...promises: Promise<unknown>[]) => (await Promise.all(promises.map(refusal))).sort();
const accountOf = (visitor: Visitor) => visitor.call("GET /account", {});
const setSignUp = (body) => operator.call("PUT /operator/sign-up", { body });
const audited = async (query) => (await operator.call("GET /teams/:team/audit", { query })).entries;

function account(login: string, email = `${login}@example.test`, verified = true): string {
  accounts.push({ login, name: login, email, verified });
  return login;
}

/** A new browser that has been to a provider and back. `id` is whom it is signed in as. */
async function through(provider: keyof typeof providers, login: string, invitation?: string) {
  const visitor = new Visitor(install);
  const { joined, failed } = await visitor.returnTo(
    await visitor.approach(provider, providers[provider], login, invitation),
  );
  return { visitor, joined, failed, ...(await accountOf(visitor).catch(() => ({ id: undefined }))) };
}

const CLOSED = { failed: "sign_up_closed", id: undefined };

describe("providers", () => {
  test("at first only an invitation makes an account, which then signs in without one", async () => {
    expect(await through("work", account("invited"))).toMatchObject(CLOSED);
    const first = await through("work", "invited", await operator.invitation("viewer"));
    expect(first).toMatchObject({ joined: team, email: "invited@example.test", teams: [{ id: team, role: "viewer" }] });
    expect(await refusal(first.visitor.call("POST /teams", { body: { name: "Mine" } }))).toBe("forbidden");
    expect(await through("work", "invited")).toMatchObject({ id: first.id, failed: undefined });
    expect(await audited({ category: "signIns", person: first.id })).toMatchObject(
      Array(2).fill({ action: "signedIn", subject: "Browser, by Single sign-on", address: expect.any(String) }),
    );
  });

  test("sign-up opens to verified addresses of a domain, or to all, and gives no team", async () => {
    await setSignUp({ mode: "domains", domains: ["@Staff.example.test"] });
    expect(await through("work", account("staff", "Staff@STAFF.example.test"))).toMatchObject({ teams: [] });
    expect(await through("work", account("unsure", "unsure@staff.example.test", false))).toMatchObject(CLOSED);
    expect(await through("work", account("near", "near@not-staff.example.test"))).toMatchObject(CLOSED);
    expect(await through("work", account("quoted", '"a@staff.example.test"@example.test'))).toMatchObject(CLOSED);
    expect(await refusal(new Visitor(install).signUp("No address", new Passkey()))).toBe("sign_up_closed");

    await setSignUp({ mode: "open" });
    expect(await through("work", "unsure")).toMatchObject({ email: null, teams: [], mayCreateTeams: true });
    expect(await audited({ text: "sign-up" })).toMatchObject([
      { subject: "As the operator: set sign-up to open" },
      { subject: "As the operator: set sign-up to staff.example.test" },
    ]);
  });

  test("accounts are linked on an address that both providers have verified, and on no other", async () => {
    const known = await through("work", account("known"));
    const early = await through("work", account("early", "late@example.test", false));
    const strangers = [
      await through("other", account("claims", "known@example.test", false)),
      await through("other", account("kelvin", "\u212Anown@example.test")),
      await through("work", account("successor", "known@example.test")),
      await through("other", account("late")),
    ];
    expect(new Set([known, early, ...strangers].map(({ id }) => id ?? known.id)).size).toBe(6);

    const first = await through("work", account("coder", "Coder@example.test"));
    expect(await through("github", "coder")).toMatchObject({ id: first.id });
    expect((await first.visitor.call("GET /account/methods", {})).methods).toMatchObject([
      { name: "Single sign-on" },
      { name: "GitHub", detail: "coder" },
    ]);
  });

  test("somebody who is signed in connects a provider, unless it signs another in, and keeps one that works", async () => {
    const { visitor, id } = await through("work", account("connecting"));
    async function connect(login: string) {
      const { url } = await visitor.call("POST /account/providers/:provider", { provider: "other", body: {} });
      return visitor.returnTo(await providers.other.choose(url, login));
    }
    expect(await connect("late")).toEqual({ failed: "identity_taken" });
    expect(await connect(account("second", "elsewhere@example.test", false))).toEqual({});
    expect(await through("other", "second")).toMatchObject({ id });

    const { methods } = await visitor.call("GET /account/methods", {});
    const remove = ({ id }) => visitor.call("DELETE /account/methods/:method", { method: id });
    await operator.call("DELETE /operator/providers/:provider", { provider: "other" });
    expect(await refusal(remove(methods[0]))).toBe("wrong_state");
    await addProvider(install, "other", providers.other);
    expect(await outcomesOf(...methods.map(remove))).toEqual(["not refused", "wrong_state"]);
  });

  test("a callback works once, and only in the browser that began it", async () => {
    const [own, idle, busy] = [new Visitor(install), new Visitor(install), new Visitor(install)];
    const callback = await own.approach("work", providers.work, "invited");
    await busy.approach("work", providers.work, "known");
    const copy = new Visitor(install);
    for (const [name, value] of own.cookies) copy.cookies.set(name, value);
    for (const other of [idle, busy]) expect(await other.returnTo(callback)).toEqual({ failed: "sign_in_failed" });
    expect(await own.returnTo(callback)).toEqual({});
    expect(await copy.returnTo(callback)).toEqual({ failed: "sign_in_failed" });
    expect(await outcomesOf(...[idle, busy, copy].map(accountOf))).toEqual(Array(3).fill("unauthenticated"));
    for (const next of ["//example.test", "/\\example.test", "https://example.test"])
      expect(await refusal(own.call("POST /sign-in/providers/:provider", { provider: "work", body: { next } }))).toBe(
        "invalid_request",
      );
  });
});

test("a passkey signs in; a proof that is replayed, or made elsewhere or with another key, does not", async () => {
  const [passkey, first, second] = [new Passkey(), new Visitor(install), new Visitor(install)];
  await first.signUp("Holder", passkey);
  const challenge = async () => (await second.call("POST /sign-in/passkey/options", {})).options.challenge;
  const offer = (passkey) => refusal(second.call("POST /sign-in/passkey", { body: { passkey } }));
  const proof = passkey.prove(second.origin, await challenge());
  const { id, rawId } = proof;
  const faulty = [
    passkey.prove("http://localhost:1", await challenge()),
    passkey.prove("https://example.test", await challenge()),
    passkey.prove(second.origin, "never-issued"),
    { ...new Passkey().prove(second.origin, await challenge()), id, rawId },
  ];
  expect(await Promise.all(faulty.map(offer))).toEqual(Array(4).fill("sign_in_failed"));
  expect(second.cookies.size).toBe(0);
  expect([await offer(proof), await offer(proof)]).toEqual(["not refused", "sign_in_failed"]);
  expect(await accountOf(second)).toEqual(await accountOf(first));
  expect(await refusal(new Visitor(install).signUp("Twin", passkey))).toBe("identity_taken");
});

describe("members", () => {
  const join = (code: string) => new Visitor(install).signUp("Newcomer", new Passkey(), code);

  test("an invitation admits as many as it says, and not once it is withdrawn or its maker has lost the right", async () => {
    const once = await operator.invitation();
    expect(await outcomesOf(join(once), join(once), join(once))).toEqual([
      "invitation_invalid",
      "invitation_invalid",
      "not refused",
    ]);
    const { id, url } = await operator.call("POST /teams/:team/invitations", { body: { uses: 3 } });
    const code = new URL(url).hash.slice(1);
    await operator.call("POST /account/teams", { body: { invitation: code } });
    expect(await join(code)).toBe(team);
    expect((await operator.call("GET /teams/:team/invitations")).invitations).toMatchObject([{ id, uses: 2 }]);
    await operator.call("DELETE /teams/:team/invitations/:invitation", { invitation: id });

    const [lowered, removed] = await Promise.all(["Lowered", "Removed"].map((name) => operator.invite(name, "admin")));
    const codes = [code, await lowered.invitation(), await removed.invitation()];
    await operator.call("PATCH /teams/:team/members/:person", { person: lowered.id, body: { role: "member" } });
    await operator.call("DELETE /teams/:team/members/:person", { person: removed.id });
    expect(await outcomesOf(...codes.map(join))).toEqual(Array(3).fill("invitation_invalid"));
  });

  test("only an owner in person makes or unmakes an owner, and a team keeps one", async () => {
    const first = await (await operator.invite("Founder")).found("Founded");
    const [second, admin] = await Promise.all([first.invite("Second", "owner"), first.invite("Admin", "admin")]);
    const setRole = (by, { id }, role) => by.call("PATCH /teams/:team/members/:person", { person: id, body: { role } });
    for (const by of [admin, first.using(await first.newToken("manage"))]) {
      const removal = by.call("DELETE /teams/:team/members/:person", { person: second.id });
      expect(
        await outcomesOf(by.invitation("owner"), setRole(by, admin, "owner"), setRole(by, second, "viewer"), removal),
      ).toEqual(Array(4).fill("forbidden"));
    }
    const leave = (person) => person.call("DELETE /account/teams/:id", { id: first.team });
    expect(await outcomesOf(setRole(first, first, "admin"), leave(second))).toEqual(["not refused", "wrong_state"]);
    const { members } = await admin.call("GET /teams/:team/members");
    expect(members.filter(({ role }) => role === "owner")).toHaveLength(1);

    const partner = await operator.invite("Partner", "owner");
    expect(await refusal(setRole(partner, operator, "viewer"))).toBe("wrong_state");
  });

  test("a service account has its role, its token's scope and its one team, until it is removed", async () => {
    const { id: person } = await operator.call("POST /teams/:team/service-accounts", { body: { name: "Deploys" } });
    const body = { name: "Pipeline", scope: "manage", days: 2 } as const;
    const issued = await operator.call("POST /teams/:team/service-accounts/:person/tokens", { person, body });
    expect(issued.expiresAt - issued.createdAt).toBe(2 * DAY);
    const service = operator.using(issued);
    expect(await service.call("GET /account")).toMatchObject({ id: person, teams: [{ id: team, role: "member" }] });
    await service.call("POST /teams/:team/groups", { body: { name: "Nightly" } });
    expect(await outcomesOf(service.invitation(), service.signInUrl(), service.newToken("read"))).toEqual(
      Array(3).fill("forbidden"),
    );
    const ofPerson = operator.call("POST /teams/:team/service-accounts/:person/tokens", { person: operator.id, body });
    expect(await refusal(ofPerson)).toBe("not_found");
    await operator.call("DELETE /teams/:team/members/:person", { person });
    expect(await refusal(service.call("GET /account"))).toBe("unauthenticated");
  });
});

test("a device gets its token once, after approval by a session that still stands, and can be revoked", async () => {
  const person = await operator.invite("Traveller");
  const [browser, lost, device] = [await person.browser(), await person.browser(), new Visitor(install)];
  const ask = ({ secret }) => device.call("POST /logins/token", { body: { secret } });
  const decide = (by, code, approved) => by.call("PUT /account/logins/:code", { code, body: { approved } });
  const begin = () => device.call("POST /logins", { body: { name: "Server" } });
  const [wanted, refused, orphaned] = await Promise.all([begin(), begin(), begin()]);

  expect(await ask(wanted)).toEqual({ token: null });
  const typed = wanted.code.toLowerCase().replace("-", " ");
  expect(await browser.call("GET /account/logins/:code", { code: typed })).toMatchObject({ address: device.address });
  await Promise.all([decide(browser, typed, true), decide(browser, refused.code, false)]);
  await decide(lost, orphaned.code, true);
  const { url: link } = await lost.call("POST /sign-in-links", {});
  await lost.call("DELETE /session", {});
  expect(await refusal(decide(browser, refused.code, true))).toBe("not_found");
  expect(await outcomesOf(ask(refused), ask(orphaned))).toEqual(["sign_in_failed", "sign_in_failed"]);
  expect(await refusal(lost.call("POST /session", { body: { code: new URL(link).hash.slice(1) } }))).toBe(
    "link_invalid",
  );
  expect(await refusal(ask({ secret: `${wanted.code.replace("-", "")}.guessed` }))).toBe("link_invalid");

  const server = person.using(await ask(wanted));
  expect(await refusal(ask(wanted))).toBe("link_invalid");
  const own = (await server.call("GET /account/credentials")).credentials.find(({ current }) => current);
  expect(own).toMatchObject({ kind: "login", name: "Server" });
  await browser.call("DELETE /account/credentials/:credential", { credential: own.id });
  expect(await refusal(server.call("GET /account"))).toBe("unauthenticated");
});

test("too many attempts from one address, or costly requests by one person, are refused for them alone", async () => {
  const [busy, calm] = await Promise.all(["Busy", "Calm"].map((name) => operator.invite(name)));
  const guess = (visitor) => visitor.call("POST /session", { body: { code: "guessed" } });
  const exportUsage = async (person) => (await person.call("GET /teams/:team/usage.csv")).text();
  for (const [act, one, other, usual] of [
    [guess, new Visitor(install), new Visitor(install), "link_invalid"],
    [exportUsage, busy, calm, "not refused"],
  ]) {
    // The count starts again with each minute on the clock, which may happen meanwhile.
    const outcomes = await outcomesOf(...Array.from({ length: 121 }, () => act(one)));
    expect(new Set(outcomes)).toEqual(new Set([usual, "too_many_requests"]));
    expect(outcomes.filter((outcome) => outcome === usual).length).toBeGreaterThanOrEqual(60);
    expect(await refusal(act(other))).toBe(usual);
  }
});

test("rotating the keys ends the install's token and its links, and nothing else that has not expired", async () => {
  const secrets = () => JSON.parse(fs.readFileSync(`${install.data}/secrets.json`, "utf8"));
  const [browser, phone] = [await operator.browser(), await operator.browser()];
  const [lasting, brief] = [await operator.newToken("read"), await operator.newToken("read", "Brief")];
  const [invitation, pushKey] = [await operator.invitation(), await operator.call("GET /push/key")];
  const code = new URL(await operator.signInUrl()).hash.slice(1);
  const [before, cookie] = [secrets(), browser.headers.cookie];
  await install.stop();
  expect(changeStored(install, "credentials", "update credentials set expiresAt = 1 where name = 'Brief'")).toBe(1);
  changeStored(install, "invitations", "update invitations set expiresAt = 1");
  await install.start({ args: [...args, "--no-runner", "--rotate-keys"] });
  expect(JSON.stringify(secrets())).not.toContain(before.VAULT_KEY);
  // Only now does the edge run without the old master key.
  await install.restart({ args });

  expect(await accountOf(browser)).toMatchObject({ id: operator.id });
  expect(browser.headers.cookie).not.toBe(cookie);
  using socket = new PlainSocket(`${phone.origin}/api/v1/teams/${team}/socket`, phone.headers);
  expect(await socket.answer).toEqual({ status: 101 });
  expect(await operator.using(lasting).call("GET /push/key")).toEqual(pushKey);
  expect(await install.client.call("POST /teams/:team/connections/test", { team, body: {} })).toEqual({
    problem: null,
  });
  expect(await through("work", "invited")).toMatchObject({ name: "invited" });

  const installer = new Client({ url: install.url, token: before.INSTALLER_TOKEN });
  expect(
    await outcomesOf(
      browser.call("POST /invitations/preview", { body: { code: invitation } }),
      browser.call("POST /session", { body: { code } }),
      operator.call("GET /account"),
      operator.using(brief).call("GET /account"),
      installer.call("POST /installation", { body: { ownerName: "Again" } }),
    ),
  ).toEqual(["invitation_invalid", "link_invalid", ...Array(3).fill("unauthenticated")]);
});

test("with a public URL, a passkey that was used at another port of its host is refused, whatever Host is claimed", async () => {
  const [passkey, visitor] = [new Passkey(), new Visitor(install)];
  await install.restart({ args: ["--no-runner", "--public-url", visitor.origin] });
  await visitor.signUp("Neighbour", passkey, await (await operatorOf(install)).invitation());
  const { options } = await visitor.call("POST /sign-in/passkey/options", {});
  const [host, origin] = ["localhost:1", "http://localhost:1"];
  const request = http.request(`${install.url}/api/v1/sign-in/passkey`, { method: "POST", headers: { host, origin } });
  request.end(JSON.stringify({ passkey: passkey.prove(origin, options.challenge) }));
  const [response] = await once(request, "response");
  expect(response.resume().statusCode).toBe(401);
  expect(await refusal(new Visitor(install).signIn(passkey))).toBe("not refused");
});
