import { stringify } from "smol-toml";
import { gatewayProvider } from "../gateway/provider-config.ts";
import { guest } from "../sandbox/description.ts";

/** Codex's managed configuration, which no repository or thread can override: talk to the gateway and to nothing else. */
export function codexConfiguration(): string {
  return stringify({
    model_provider: "slipway",
    model_providers: { slipway: gatewayProvider(guest.gatewayPort) },
    check_for_update_on_startup: false,
    web_search: "disabled",
    analytics: { enabled: false },
    feedback: { enabled: false },
    otel: { exporter: "none", trace_exporter: "none", metrics_exporter: "none" },
    features: { plugins: false, apps: false, request_permissions_tool: true },
    suppress_unstable_features_warning: true,
    tools: { update_plan: { enabled: true } },
    // The sandbox holds no secret, and an environment's variables may well be called API_TOKEN.
    shell_environment_policy: { ignore_default_excludes: true },
  });
}
