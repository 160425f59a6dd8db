import { merged, type Table } from "../../protocol/config-values.ts";
import { idInCodex, OUTFIT_DIRECTORY, type Outfit } from "../../protocol/outfit.ts";
import { gatewayProvider } from "../gateway/provider-config.ts";
import { guest } from "../sandbox/description.ts";

/** What no repository or thread can override: talk to the gateway and to nothing else. */
export function managedConfiguration({ maySearch = false, hasPlugins = false } = {}): Table {
  return {
    model_provider: "slipway",
    model_providers: { slipway: { ...gatewayProvider(guest.gatewayPort), supports_standalone_web_search: maySearch } },
    check_for_update_on_startup: false,
    ...(!maySearch && { web_search: "disabled" }),
    analytics: { enabled: false },
    feedback: { enabled: false },
    otel: { exporter: "none", trace_exporter: "none", metrics_exporter: "none" },
    features: { plugins: hasPlugins, apps: false, enable_mcp_apps: true, hooks: true, request_permissions_tool: true },
    suppress_unstable_features_warning: true,
    tools: { update_plan: { enabled: true } },
    // The sandbox holds no secret, and an environment's variables may well be called API_TOKEN.
    shell_environment_policy: { ignore_default_excludes: true },
  };
}

const marketplaceFolder = (name: string): string => `marketplaces/${name}`;

export const marketplacesOf = ({ plugins }: Outfit): string[] => [
  ...new Set(plugins.map((id) => idInCodex(id).split("@")[1] ?? "")),
];

export const marketplaceManifest = (name: string): string =>
  `${marketplaceFolder(name)}/.agents/plugins/marketplace.json`;

function byMarketplace(outfit: Outfit, describe: (path: string) => Table): Table {
  return Object.fromEntries(
    marketplacesOf(outfit).map((name) => [name, describe(`${OUTFIT_DIRECTORY}/${marketplaceFolder(name)}`)]),
  );
}

/** The lowest layer, so that a repository's own configuration goes over it as it does over a laptop's. */
export function systemConfiguration(outfit: Outfit): Table {
  return merged({ web_search: "disabled" }, outfit.config, {
    marketplaces: byMarketplace(outfit, (source) => ({ source_type: "local", source })),
    plugins: Object.fromEntries(outfit.plugins.map((id) => [idInCodex(id), { enabled: true }])),
  });
}

/** Without this, Codex would ask public hosts for plugins. */
export function requirements(outfit: Outfit): Table {
  const allowed = byMarketplace(outfit, (path) => ({ source: "local", path }));
  return { marketplaces: { restrict_to_allowed_sources: true, allowed_sources: allowed } };
}
