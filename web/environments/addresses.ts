export const ENVIRONMENTS = { name: "Environments", href: "/environments" };

/** No environment's name starts with a dash. */
export const NEW_ENVIRONMENT_HREF = "/environments/-/new";

export function environmentHref(name: string): string {
  return `/environments/${encodeURIComponent(name)}`;
}
