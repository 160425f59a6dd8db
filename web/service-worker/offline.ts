/** Given by the build. `shell` is the app's page and the files that it cannot start without. */
declare const RELEASE: { id: string; shell: string[]; essentials: Record<"en" | "zh", string[]> };

const CACHE = `release-${RELEASE.id}`;
const PAGE = "/";
/** On a link that is slower than this, the kept page opens, and finds out by itself if it is out of date. */
const PATIENCE_MS = 2500;

/** A file that has gone with its release is answered with the app's page. */
function isWhatWasAsked(url: string, response: Response): boolean {
  const isPage = response.headers.get("content-type")?.startsWith("text/html") ?? false;
  return response.status === 200 && !response.redirected && isPage === (url === PAGE);
}

/** Files that are named by their content, and the rest of the shell. Nothing under /api is ever among them. */
function isKept(url: string): boolean {
  const { origin, pathname } = new URL(url, location.href);
  return origin === location.origin && (pathname.startsWith("/assets/") || RELEASE.shell.includes(pathname));
}

function kept(url: string): Promise<Response | undefined> {
  return caches.match(url, { cacheName: CACHE, ignoreVary: true }).catch(() => undefined);
}

async function keep(url: string, response: Response): Promise<void> {
  if (!isWhatWasAsked(url, response)) throw new Error(`${url} is not part of this release.`);
  await (await caches.open(CACHE)).put(url, response);
}

/** What it takes to show a task, in each language in which `urls` have that part of the app. */
function essentialsBeside(part: "main" | "task-page", urls: string[]): string[] {
  const has = (name: string): boolean => urls.some((url) => url.includes(`/assets/${name}-`));
  return [...(has(part) ? RELEASE.essentials.en : []), ...(has(`zh-${part}`) ? RELEASE.essentials.zh : [])];
}

async function urlsIn(cache: string): Promise<string[]> {
  return (await (await caches.open(cache)).keys()).map(({ url }) => url);
}

/** Fails unless all of it arrives, which leaves the previous worker and its release in place. */
export async function keepShell(): Promise<void> {
  // The parts that have been used go with their release, and the new one's first start may be offline.
  const used = (await Promise.all((await caches.keys()).map(urlsIn))).flat();
  const urls = new Set([PAGE, ...RELEASE.shell, ...essentialsBeside("main", used)]);
  await Promise.all([...urls].map(async (url) => keep(url, await fetch(url))));
}

/** A finished task loads the code of its steps when they are unfolded, which may be after the connection has gone. */
export async function keepFiles(loaded: string[]): Promise<void> {
  const urls = [...loaded, ...essentialsBeside("task-page", loaded)];
  await Promise.allSettled(urls.filter(isKept).map(async (url) => (await kept(url)) ?? keep(url, await fetch(url))));
}

export async function dropOtherReleases(): Promise<void> {
  const others = (await caches.keys()).filter((name) => name !== CACHE);
  await Promise.all(others.map((name) => caches.delete(name)));
}

async function file(event: FetchEvent): Promise<Response> {
  const { url } = event.request;
  const known = await kept(url);
  if (known) return known;
  const response = await fetch(event.request);
  event.waitUntil(keep(url, response.clone()).catch(() => {}));
  return response;
}

/** The edge's page, which names the newest release, or else the kept one. */
async function page(request: Request): Promise<Response> {
  const fresh = fetch(request);
  const impatience = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fresh, impatience]).catch(() => undefined);
  if (response && response.status < 500) return response;
  return (await kept(PAGE)) ?? fresh;
}

/** What this leaves alone goes to the network as if there were no worker. */
export function answer(event: FetchEvent): void {
  const { method, url, destination } = event.request;
  if (method !== "GET") return;
  if (isKept(url)) event.respondWith(file(event));
  else if (destination === "document" && !new URL(url).pathname.startsWith("/api/"))
    event.respondWith(page(event.request));
}
