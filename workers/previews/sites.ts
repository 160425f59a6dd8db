import { previewHref } from "../../protocol/addresses.ts";
import { SlipwayError } from "../../protocol/errors.ts";
import { publicOrigin } from "../auth/origins.ts";
import type { Http } from "../bindings.ts";

// Each port of each task has a host name of its own, since cookies ignore ports. Browsers resolve `*.localhost` themselves.

export type PreviewSite = { team: string; task: string; port: number; origin: string };

const domainOf = ({ env }: Http): string => env.PREVIEW_DOMAIN || "localhost";

/** Previews have the app's scheme and port. */
function siteAt(http: Http, address: Omit<PreviewSite, "origin">): PreviewSite {
  const url = new URL(http.env.PREVIEW_DOMAIN ? publicOrigin(http) : http.req.url);
  url.hostname = `${address.port}-${address.task}-${address.team}.${domainOf(http)}`;
  return { ...address, origin: url.origin };
}

export function siteFor(http: Http, address: Omit<PreviewSite, "origin">): PreviewSite {
  if (http.env.PREVIEW_DOMAIN || ["localhost", "127.0.0.1", "[::1]"].includes(new URL(http.req.url).hostname))
    return siteAt(http, address);
  throw new SlipwayError(
    "wrong_state",
    "This deployment has no domain for previews, so they open only on the machine that runs it.",
    "The operator can name one with `--preview-domain`, or in PREVIEW_DOMAIN.",
  );
}

/** The preview that a request is for, if it is for one. */
export function siteOf(http: Http): PreviewSite | undefined {
  const [, port, task = "", team = "", domain] =
    http.req.url.match(/^https?:\/\/([1-9]\d{0,4})-(\w+)-(\w+)\.([^/:]+)/) ?? [];
  return domain === domainOf(http) && Number(port) <= 65_535
    ? siteAt(http, { team, task, port: Number(port) })
    : undefined;
}

/** The app's page that lets a signed-in person into a preview. */
export function entranceOf(http: Http, { team, task, port }: PreviewSite, path: string): string {
  const app = http.env.PUBLIC_URL || `http://127.0.0.1:${new URL(http.req.url).port}`;
  return new URL(`${previewHref(task, port)}?${new URLSearchParams({ team, path })}`, app).href;
}
