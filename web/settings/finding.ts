import { useQuery } from "@tanstack/react-query";
import { t } from "../language/text.ts";
import { matching } from "../palette/matching.ts";
import type { Category } from "./categories.ts";

/** What is on each page, in the words that someone might look for it by. */
const KEYWORDS: Record<string, string> = {
  general: t("theme dark light language notifications device"),
  account: t("name passkey sign-in sessions devices phone API tokens"),
  "linked-accounts": t("GitHub GitLab Linear identity link"),
  memory: t("remember forget summary notes private tasks reset"),
  configuration: t("config.toml AGENTS.md instructions defaults approval sandbox permissions import laptop versions"),
  skills: t("SKILL.md roots upload Git"),
  mcp: t("stdio HTTP OAuth tools resources"),
  plugins: t("marketplaces install uninstall sync"),
  apps: t("connectors ChatGPT"),
  tools: t("dynamic JSON Schema endpoint command calls outcome"),
  hooks: t("trust hash runs Stop"),
  images: t("pictures Images API key model quality size skill"),
  diagnostics: t("versions capabilities health raw events support bundle"),
  members: t("people roles invitations invite service accounts"),
  team: t("name retention export delete leave"),
  models: t("connections API key provider OpenAI ChatGPT plan"),
  coordinator: t("chats workflows delegation"),
  automations: t("schedule cron triggers runs"),
  forges: t("GitHub GitLab Gitea repositories pull requests"),
  linear: t("issues agent"),
  webhooks: t("events deliveries signing secret"),
  secrets: t("variables vault keys hosts"),
  usage: t("tokens cost spending report CSV"),
  limits: t("budgets prices quota concurrency"),
  audit: t("history who changed CSV"),
  runners: t("machines enrol drain labels pools capacity"),
  status: t("health monitoring queue start times"),
  operator: t("teams sign-up identity providers quota"),
};

export type Found = Category & { href: string; keyCount: number };

/** The categories that a query finds. One that finds keys of Codex goes along to the Configuration page. */
export function useFound(categories: Category[], query: string): Found[] {
  const isAsked = query.trim() !== "";
  const { data: countKeys } = useQuery({
    queryKey: ["configuration keys"],
    queryFn: async () => (await import("../configuration/keys.ts")).countKeys,
    enabled: isAsked,
    staleTime: Number.POSITIVE_INFINITY,
  });
  const named = matching(categories, query, ({ id, name }) => `${name} ${id} ${KEYWORDS[id] ?? ""}`);
  return categories.flatMap((category) => {
    const keyCount = isAsked && category.id === "configuration" ? (countKeys?.(query) ?? 0) : 0;
    const href = `/settings/${category.id}${keyCount > 0 ? `?${new URLSearchParams({ q: query })}` : ""}`;
    return keyCount > 0 || named.includes(category) ? { ...category, href, keyCount } : [];
  });
}
