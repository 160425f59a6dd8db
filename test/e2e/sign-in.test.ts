import type { Page } from "playwright-core";
import { encode } from "uqr";
import { afterAll, expect, test } from "vitest";
import { Client } from "../../protocol/client.ts";
import { startOidc } from "../support/identity-providers.ts";
import { operatorOf } from "../support/people.ts";
import { App, button, choose, DESKTOP, expectText, field, heading, item, PHONE } from "./app.ts";
import { inspect } from "./inspection.ts";

const oidc = await startOidc([
  { login: "colleague", name: "Colleague", email: "colleague@example.test" },
  { login: "outsider", name: "Outsider", email: "outsider@elsewhere.test" },
  { login: "invited", name: "Invited", email: "invited@elsewhere.test" },
]);
const app = new App({ args: oidc.args });
afterAll(() => oidc.close());

const localhost = (): string => app.install.url.replace("127.0.0.1", "localhost");

/** Gives the window a platform authenticator that verifies its user without asking. */
async function plugInAuthenticator(page: Page): Promise<void> {
  const session = await page.context().newCDPSession(page);
  await session.send("WebAuthn.enable");
  const abilities = { hasResidentKey: true, hasUserVerification: true, isUserVerified: true };
  await session.send("WebAuthn.addVirtualAuthenticator", {
    options: { protocol: "ctap2", transport: "internal", ...abilities },
  });
}

test("somebody who is invited signs up with a passkey, signs out, and signs in to the page that they asked for", async () => {
  const invitation = await (await operatorOf(app.install)).invitation("member");
  const page = await app.newDevice(PHONE, [localhost()]);
  await plugInAuthenticator(page);

  await page.goto(`/join#${invitation}`);
  await expectText(page.getByRole("main"), /has invited you. Your role: Member.*Passkeys need a host name/);
  expect(await button(page, "Sign in with a passkey").isDisabled()).toBe(true);
  await page.getByRole("link", { name: "Continue at localhost" }).click();
  await field(page, "Your name").fill("Newcomer");
  await button(page, "Sign in with a passkey").click();
  await expectText(page.getByRole("alert"), "No passkey was used.");
  await inspect(page, "join");
  await button(page, "Sign up with a passkey").click();
  await page.waitForURL(`${localhost()}/guide`);

  await page.goto(`${localhost()}/settings/account`);
  expect(await button(item(page, /^Passkey from/), "Remove").isDisabled()).toBe(true);
  await button(page, "Add a passkey").click();
  await expectText(page.getByRole("alert"), "This device already has a passkey");
  await button(page, "Sign out").click();
  await page.waitForURL(`${localhost()}/`);

  await page.goto(`${localhost()}/join#${invitation}`);
  await expectText(page.getByRole("alert"), "has been used or withdrawn");
  await page.goto(`${localhost()}/settings/members`);
  await button(page, "Sign in with a passkey").click();
  await expectText(item(page, "Newcomer"), "NewcomerYouMember");
});

test("the operator adds a provider and opens a domain, and people sign up there by domain or by invitation", async () => {
  const operator = await app.open("/settings/operator");
  await button(operator, "Add a provider").click();
  const { name, url, clientId, clientSecret } = oidc.settings;
  await field(operator, "Name on the button").fill(name);
  await field(operator, "Issuer URL").fill(`${url}/mistyped`);
  await field(operator, "Client ID").fill(clientId);
  await field(operator, "Client secret").fill(clientSecret);
  const promised = await field(operator, "Callback URL").inputValue();
  await button(operator, "Save").click();
  await expectText(operator.getByRole("alert"), "did not answer as an OpenID provider");
  await inspect(operator, "provider");
  await field(operator, "Issuer URL").fill(url);
  await button(operator, "Save").click();
  expect(await field(item(operator, name), "Callback URL").inputValue()).toBe(promised);
  await button(operator, "Change").click();
  await operator.getByRole("radio", { name: "By email domain" }).check();
  await field(operator, "Domains").fill("example.test, @Example.com");
  await button(operator, "Save").click();
  await operator.getByText("example.test, example.com").waitFor();

  const page = await app.newDevice(DESKTOP, [oidc.url]);
  async function continueAs(account: string, by = `Continue with ${name}`): Promise<void> {
    await button(page, by).click();
    await button(page, account).click();
  }
  await page.goto("/settings/account");
  await continueAs("Outsider");
  await expectText(page.getByRole("alert"), "That account is not known here, and may not sign up.");
  await page.waitForURL("/settings/account");
  await inspect(page, "sign-in-refused");
  await continueAs("Colleague");
  await heading(page, "You are in no team").waitFor();
  expect(page.url()).toBe(`${app.install.url}/settings/account`);
  await inspect(page, "no-team");
  await button(page, "New team").click();
  await field(page, "Name").fill("Own team");
  await button(page, "Create").click();
  await page.waitForURL("/guide");
  await button(page, "Team: Own team").waitFor();

  await page.goto(`/join#${await (await operatorOf(app.install)).invitation("viewer")}`);
  await page.getByText("Signed in as Colleague.").waitFor();
  await button(page, "Sign out").click();
  await continueAs("Invited");
  await page.waitForURL("/guide");
  await choose(page, /^Team: /, "Account");
  await expectText(item(page, name), "invited");
  await expectText(page.getByRole("list", { name: "Your teams" }), /Viewer/);
  await continueAs("Colleague", `Connect ${name}`);
  await expectText(page.getByRole("alert"), "That account already signs in to another account here.");
});

test("a QR code signs a phone in, and the desk revokes it at once", async () => {
  const desk = await app.open("/settings/account");
  await button(desk, "Sign in on your phone").click();
  const link = await field(desk, "Sign-in link").inputValue();
  const dialog = desk.getByRole("dialog");
  await expectText(dialog, "This address works only on this computer.");
  const drawn = await dialog.getByRole("img", { name: "QR code" }).evaluate((svg) => {
    const line = [...Array(svg.viewBox.baseVal.width).keys()];
    return line.map((y) => line.map((x) => svg.querySelector("path").isPointInFill(new DOMPoint(x + 0.5, y + 0.5))));
  });
  expect(drawn).toEqual(encode(link, { ecc: "M", border: 4 }).data);
  await inspect(desk, "qr-code");

  const userAgent = "Mozilla/5.0 (Linux; Android 15) AppleWebKit/537.36 Chrome/140.0.0.0 Mobile Safari/537.36";
  const phone = await app.newDevice({ ...PHONE, userAgent });
  await phone.goto(link);
  await phone.waitForURL("/guide");
  await expectText(dialog, "Chrome, Android has signed in.");
  await button(dialog, "Done").click();

  await button(item(desk, "Chrome, Android"), "Revoke").click();
  await button(dialog, "Revoke").click();
  await heading(phone, "Sign in to Slipway").waitFor();
  await item(desk, "Chrome, Android").waitFor({ state: "detached" });
});

test("from an IP address, the operator moves to localhost to add a passkey, and removes it again", async () => {
  const page = await app.newDevice(DESKTOP, [localhost()]);
  await plugInAuthenticator(page);
  await page.goto((await app.install.newSignInUrl()).replace("#", "?next=/settings/account#"));
  await button(page, "Continue at localhost").click();
  await page.waitForURL(`${localhost()}/settings/account`);
  await button(page, "Add a passkey").click();
  await button(item(page, /^Passkey from/), "Remove").click();
  await button(page.getByRole("dialog"), "Remove").click();
  await page.getByText("None yet, so you sign in by one-time links alone.").waitFor();
});

test("a person approves one device's code and refuses another's, and makes a token that only reads", async () => {
  const { client, team, url } = app.install;
  const page = await app.open("/login", PHONE);
  async function lookUp(code: string): Promise<void> {
    await field(page, "Device code").fill(code);
    await button(page, "Continue").click();
  }
  const wanted = await client.call("POST /logins", { body: { name: "Build laptop" } });
  await lookUp("BBBBB-BBBBB");
  await expectText(page.getByRole("alert"), "No device is waiting under this code.");
  await lookUp(wanted.code.toLowerCase());
  await expectText(page.getByRole("main"), /Build laptop.*127\.0\.0\.1.*If somebody else gave you this code/);
  await inspect(page, "device-login");
  await button(page, "Approve").click();
  await heading(page, "The device is logged in").waitFor();
  const { token } = await client.call("POST /logins/token", { body: { secret: wanted.secret } });
  expect((await new Client({ url, token }).call("GET /account", {})).operator).toBe(true);

  const strange = await client.call("POST /logins", { body: { name: "Unknown machine" } });
  await page.reload();
  await lookUp(strange.code);
  await button(page, "Refuse").click();
  await heading(page, "The device was refused").waitFor();
  await expect(client.call("POST /logins/token", { body: { secret: strange.secret } })).rejects.toThrow("refused");

  await page.goto("/settings/account");
  await expectText(item(page, "Build laptop"), "Command line");
  await button(page, "New token").click();
  await field(page, "Name").fill("Dashboard");
  await field(page, "Days until it expires").fill("a week");
  await button(page, "Create").click();
  await expectText(page.getByRole("alert"), "must be a whole number from 1 to 366");
  await inspect(page, "token");
  await field(page, "Days until it expires").fill("7");
  await button(page, "Create").click();
  const script = new Client({ url, token: await field(page, "API token").inputValue() });
  await script.call("GET /teams/:team/members", { team });
  await expect(script.call("GET /teams/:team/invitations", { team })).rejects.toMatchObject({ code: "forbidden" });
  await button(page, "Done").click();
  await expectText(item(page, "Dashboard"), /Read.*expires/);
  await inspect(page, "account");
});
