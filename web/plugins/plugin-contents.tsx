import { Anchor, Cable, LayoutGrid, type LucideIcon, Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import type { PluginContents } from "../../protocol/extensions.ts";
import { t } from "../language/text.ts";
import { Disclosure } from "../ui/disclosure.tsx";

export type Offering = { icon: LucideIcon; name: string; detail: string };

/** Things that a plugin or a server brings, one a line. */
export function Offerings({ label, items }: { label: string; items: Offering[] }): ReactNode {
  return (
    <ul aria-label={label} className="flex flex-col gap-1.5 py-1 pr-2">
      {items.map(({ icon: Icon, name, detail }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a skill and a server can have the same name
        <li key={index} className="flex gap-2">
          <Icon className="mt-0.75 size-3.5 text-soft" />
          <p className="line-clamp-3 min-w-0 wrap-anywhere">
            <span className="mr-1 font-medium">{name}</span> <span className="text-soft">{detail}</span>
          </p>
        </li>
      ))}
    </ul>
  );
}

export const skillOffering = ({ name, description }: { name: string; description: string }): Offering => ({
  icon: Sparkles,
  name,
  detail: description,
});

export function Contents({ contents: { skills, servers, apps, hasHooks } }: { contents: PluginContents }): ReactNode {
  const items: Offering[] = [
    ...skills.map(skillOffering),
    ...servers.map((name) => ({ icon: Cable, name, detail: t("An MCP server.") })),
    ...apps.map((name) => ({
      icon: LayoutGrid,
      name,
      detail: t("A hosted connector of ChatGPT, which is not available."),
    })),
    ...(hasHooks ? [{ icon: Anchor, name: t("Hooks"), detail: t("They run once an admin has trusted them.") }] : []),
  ];
  const summary = [
    skills.length > 0 && t("{count} skill|{count} skills", { count: skills.length }),
    servers.length > 0 && t("{count} server|{count} servers", { count: servers.length }),
    apps.length > 0 && t("{count} app|{count} apps", { count: apps.length }),
    hasHooks && t("Hooks"),
  ];
  if (items.length === 0) return <Disclosure summary={t("It has no skills, servers, apps or hooks.")} />;
  return (
    <Disclosure summary={summary.filter(Boolean).join(" · ")}>
      <Offerings label={t("What it brings")} items={items} />
    </Disclosure>
  );
}
