import type { BuildOrder } from "../../protocol/fleet.ts";
import { foldersOf } from "../git/folders.ts";
import { preparationBrief } from "../preparation/brief.ts";
import { logPathOf } from "../services/service.ts";

/** What the agent could not find out about its environment by looking around. Nothing for most environments. */
export function briefingOf({ spec, preparation }: BuildOrder): string | undefined {
  const others = foldersOf(spec).slice(1);
  const services = (spec.services ?? []).map((service) => {
    const port = service.port ? ` on port ${service.port}` : "";
    return `- ${service.name}${port}: \`${service.command}\`, logging to ${logPathOf(service)}`;
  });
  const paragraphs = [
    others.length > 0 && `The workspace has more repositories: ${others.map(({ path }) => path).join(", ")}.`,
    services.length > 0 &&
      `These services are started for you, in processes that you cannot see:\n${services.join("\n")}`,
    preparation && preparationBrief(preparation.setupSecrets),
  ];
  return paragraphs.filter(Boolean).join("\n\n") || undefined;
}
