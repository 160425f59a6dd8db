import dgram from "node:dgram";
import { once } from "node:events";
import http from "node:http";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { say } from "../../runner/scripted/steps.ts";
import { launchBrowser } from "../support/browser.ts";
import { Remote } from "../support/git.ts";
import { type Install, startInstall } from "../support/install.ts";
import { listenOnLoopback } from "../support/ports.ts";
import { button, DESKTOP, expectText } from "./app.ts";
import { TaskFiles } from "./task-files.ts";

// `App` would stop these requests itself, and fail on the policy's refusals. Here only the product stands in the way.
let install: Install;
let browser: Browser;
let files: TaskFiles;
let mockUrl: string;

/** All that has reached the mock. */
const heard = new Set<string>();
const stun = dgram.createSocket("udp4").on("message", () => heard.add("webrtc"));
const mock = http
  .createServer((request, response) => {
    heard.add(request.url?.split(/[/?]/)[1] ?? "");
    response.setHeader("content-type", "text/html").end(request.url === "/unguarded" ? pageOf(requests()) : "");
  })
  .on("connection", () => heard.add("connection"));

beforeAll(async () => {
  [install, browser] = await Promise.all([startInstall(), launchBrowser()]);
  mockUrl = `http://127.0.0.1:${await listenOnLoopback(mock)}`;
  await once(stun.bind(0, "127.0.0.1"), "listening");
  const environment = await install.publish(new Remote({ "a.txt": "a\n" }));
  files = new TaskFiles(install, (await install.runTask(environment, [say("Ready.")])).id);
});

afterAll(async () => {
  await browser.close();
  await install.close();
  mock.close();
  stun.close();
});

/** Ways to the network, each a script that settles once it has been tried. */
function requests(): Record<string, string> {
  const load = (tag: string, fields: object) =>
    `new Promise((onload, onerror) => document.body.append(
      Object.assign(document.createElement("${tag}"), { onload, onerror }, ${JSON.stringify(fields)})))`;
  return {
    fetch: `fetch("${mockUrl}/fetch", { mode: "no-cors" })`,
    beacon: `navigator.sendBeacon("${mockUrl}/beacon")`,
    image: load("img", { src: `${mockUrl}/image` }),
    script: load("script", { src: `${mockUrl}/script` }),
    style: load("link", { rel: "stylesheet", href: `${mockUrl}/style` }),
    frame: load("iframe", { src: `${mockUrl}/frame` }),
    socket: `new Promise((done) => (new WebSocket("${mockUrl.replace("http", "ws")}/socket").onerror = done))`,
    popup: `open("${mockUrl}/popup").closed`,
    form: "document.forms[0].submit()",
    webrtc: `{
      const peer = new RTCPeerConnection({ iceServers: [{ urls: "stun:127.0.0.1:${stun.address().port}" }] });
      peer.createDataChannel("");
      peer.oniceconnectionstatechange = () => console.log(peer.iceConnectionState);
      peer.setLocalDescription();
    }`,
  };
}

/** A page that runs each script, and lists those that threw. */
function pageOf(scripts: Record<string, string>): string {
  return `<!doctype html><link rel="preconnect" href="${mockUrl}"><h1>Report</h1>
    <form action="${mockUrl}/form" target="_blank"></form><output></output>
    <script type="module">
      const scripts = Object.entries(${JSON.stringify(scripts)});
      const outcomes = await Promise.allSettled(scripts.map(async ([, script]) => eval(script)));
      const refused = scripts.filter((_, index) => outcomes[index].status === "rejected").map(([name]) => name);
      document.querySelector("output").textContent = "Refused: " + refused.join(" ");
    </script>`;
}

async function preview(name: string, html: string) {
  await files.write(name, html);
  const page = await (await browser.newContext({ ...DESKTOP, baseURL: install.url })).newPage();
  await page.request.post("/api/v1/session", { data: { code: new URL(await install.newSignInUrl()).hash.slice(1) } });
  await page.goto(files.href(name));
  return { page, inside: page.frameLocator("iframe").frameLocator("iframe") };
}

function logged(page: Page, text: string): Promise<unknown> {
  return page.waitForEvent("console", (message) => message.text().includes(text));
}

test("a page's scripts run, but reach neither the network, the API, cookies, storage nor the app", async () => {
  const reaches = {
    api: `fetch("${install.url}/api/v1/account", { credentials: "include", mode: "no-cors" })`,
    cookie: "document.cookie",
    storage: "localStorage.length",
    shell: "parent.document.title",
    app: "top.document.title",
    moveShell: `parent.location = "${mockUrl}/shell"`,
    moveApp: `top.location = "${mockUrl}/app"`,
  };
  const { page, inside } = await preview("curious.html", pageOf({ ...reaches, ...requests() }));
  await expectText(inside.locator("output"), `Refused: ${Object.keys(reaches).join(" ")} fetch`);

  for (const way of [
    `<script>location = "${mockUrl}/location"</script>`,
    `<meta http-equiv="refresh" content="0; url=${mockUrl}/refresh">`,
  ]) {
    await Promise.all([logged(page, "frame-src"), files.write("curious.html", way)]);
  }

  // A frame of its own gives the page WebRTC back. Chromium then ends the process, or else fails the connection.
  const nested = `<script>${requests().webrtc}</script>`;
  const stopped = Promise.any([page.waitForEvent("crash"), logged(page, "failed")]);
  await Promise.all([stopped, files.write("curious.html", `<iframe srcdoc='${nested}'></iframe>`)]);
  const reopened = await page.context().newPage();
  await reopened.goto(files.href());
  await button(reopened, "Run the page").waitFor();
  expect([...heard]).toEqual([]);
  await page.context().close();

  // Outside the frame, the same page does reach the mock in every one of those ways.
  const unguarded = await browser.newPage();
  await unguarded.goto(`${mockUrl}/unguarded`);
  await expect.poll(() => Object.keys(requests()).filter((way) => !heard.has(way))).toEqual([]);
});

test("a page is interactive, keeps its own links, follows the disk and has its source", async () => {
  const html = `<style>p { color: rgb(1, 2, 3) }</style><a href="#end">Down</a> <a href="${mockUrl}/link">Away</a>
    <button onclick="this.textContent++">1</button><p id="end">The end</p>`;
  const { page, inside } = await preview("report.html", html);
  await inside.getByText("Away").click();
  await inside.getByText("Down").click();
  await inside.getByRole("button").click();
  await expectText(inside.getByRole("button"), "2");
  expect(await inside.locator(":target").evaluate((end) => getComputedStyle(end).color)).toBe("rgb(1, 2, 3)");
  await files.write("report.html", "<p>Rewritten</p>");
  await inside.getByText("Rewritten").waitFor();
  await page.reload();
  await inside.getByText("Rewritten").waitFor();
  await button(page, "Source").click();
  await page.getByText("<p>Rewritten</p>").waitFor();
});

test("the app may frame that one page, and allows no inline code", async () => {
  const policy = (await fetch(install.url)).headers.get("content-security-policy");
  expect(policy).toContain(`; frame-src ${new URL(install.url).host}/frame.html;`);
  expect(policy).not.toContain("unsafe");
});
