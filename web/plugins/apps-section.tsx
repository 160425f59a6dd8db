import { Cable, FileText, LayoutGrid, Puzzle, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useSearch } from "wouter";
import type { Extension, ExtensionOf } from "../../protocol/extensions.ts";
import type { FoundServer } from "../../protocol/inspection.ts";
import { ofKind, useExtensions } from "../extensions/extensions.ts";
import { FindingsNote, useFindings } from "../extensions/findings.tsx";
import { PlacePicker, SCOPE_NAMES } from "../extensions/place.tsx";
import { overriderOf } from "../extensions/scoping.tsx";
import { Section } from "../frame/page.tsx";
import { t } from "../language/text.ts";
import { ServerState, useWhileStarting } from "../servers/states.tsx";
import { Row, Rows } from "../settings/rows.tsx";
import { activePlugins, skillsOf } from "../skills/listing.ts";
import { buttonClass } from "../ui/button.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Pending } from "../ui/placeholder.tsx";
import { Badge } from "../ui/status.tsx";
import { Offerings, skillOffering } from "./plugin-contents.tsx";

function ServerOffers({ server: { name, state, reason, tools, resources } }: { server: FoundServer }): ReactNode {
  const items = [
    ...tools.map((tool) => ({ icon: Wrench, name: tool.name, detail: tool.description })),
    ...resources.map((resource) => ({ icon: FileText, name: resource.name, detail: resource.uri })),
  ];
  if (state !== "ready") return <ServerState state={state} reason={reason} />;
  const summary = [
    t("{count} tool|{count} tools", { count: tools.length }),
    t("{count} resource|{count} resources", { count: resources.length }),
  ];
  return (
    <Disclosure summary={summary.join(" · ")}>
      {items.length > 0 && <Offerings label={name} items={items} />}
    </Disclosure>
  );
}

type ServerProps = { name: string; stored: ExtensionOf<"server"> | undefined; found: FoundServer | undefined };

function ServerRow({ name, stored, found }: ServerProps): ReactNode {
  const origin = stored?.plugin
    ? t("An MCP server of the plugin {name}.", { name: stored.plugin })
    : t("An MCP server.");
  const holder = stored ? SCOPE_NAMES[stored.scope] : found?.source === "repository" && t("Repository");
  return (
    <Row icon={Cable} name={name} badge={holder && <Badge>{holder}</Badge>} detail={origin}>
      {found && (
        <div className="md:pl-7">
          <ServerOffers server={found} />
        </div>
      )}
    </Row>
  );
}

function PluginRow({ plugin }: { plugin: ExtensionOf<"plugin"> }): ReactNode {
  const { name, scope, description, skills } = plugin;
  return (
    <Row icon={Puzzle} name={name} badge={<Badge>{SCOPE_NAMES[scope]}</Badge>} detail={description}>
      {skills.length > 0 && (
        <div className="md:pl-7">
          <Disclosure summary={t("{count} skill|{count} skills", { count: skills.length })}>
            <Offerings label={name} items={skillsOf(plugin).map(skillOffering)} />
          </Disclosure>
        </div>
      )}
    </Row>
  );
}

function Offers({ all }: { all: Extension[] }): ReactNode {
  const findings = useFindings("GET /teams/:team/inspection/servers");
  useWhileStarting(findings.query);
  const found = findings.query.data?.servers ?? [];
  const plugins = activePlugins(all);
  const stored = ofKind(all, "server").filter(
    (server) =>
      server.enabled &&
      !overriderOf(all, server) &&
      (!server.plugin || plugins.some(({ name }) => name === server.plugin)),
  );
  const others = found.filter(({ name }) => !ofKind(all, "server").some((server) => server.name === name));
  const rows = [
    ...plugins.map((plugin) => <PluginRow key={plugin.id} plugin={plugin} />),
    ...[...stored, ...others].map(({ name }) => (
      <ServerRow
        key={name}
        name={name}
        stored={stored.find((server) => server.name === name)}
        found={found.find((server) => server.name === name)}
      />
    )),
  ];
  return (
    <>
      <FindingsNote findings={findings} />
      <Rows label={t("Apps")} empty={t("No MCP server or plugin is switched on.")}>
        {rows}
      </Rows>
    </>
  );
}

function Connectors({ all }: { all: Extension[] }): ReactNode {
  const wanted = activePlugins(all).flatMap(({ name: plugin, apps }) => apps.map((name) => ({ name, plugin })));
  return (
    <Section title={t("ChatGPT's hosted connectors")}>
      <p className="text-soft">
        {t(
          "They are not available. Codex reaches them with a ChatGPT sign-in inside the sandbox, and Slipway puts no credential there. Add the service's own MCP server instead: its tokens stay outside.",
        )}
      </p>
      {wanted.length > 0 && (
        <Rows label={t("ChatGPT's hosted connectors")}>
          {wanted.map(({ name, plugin }) => (
            <Row
              key={`${plugin} ${name}`}
              icon={LayoutGrid}
              name={name}
              badge={<Badge>{t("Not available")}</Badge>}
              detail={t("{plugin} asks for it. The plugin's skills and servers are there without it.", { plugin })}
            />
          ))}
        </Rows>
      )}
    </Section>
  );
}

export default function AppsSection(): ReactNode {
  const list = useExtensions();
  const search = useSearch();
  const all = list.data?.extensions;
  const link = (page: string, name: string): ReactNode => (
    <Link href={`/settings/${page}${search && `?${search}`}`} className={buttonClass("plain")}>
      {name}
    </Link>
  );
  return (
    <>
      <Section title={t("Apps")} description={t("What the installed MCP servers and plugins offer to Codex.")}>
        <PlacePicker hasScope={false} />
        {all ? <Offers all={all} /> : <Pending query={list} />}
        <div className="flex flex-wrap gap-2">
          {link("mcp", t("Manage MCP servers"))}
          {link("plugins", t("Browse plugins"))}
        </div>
      </Section>
      <Connectors all={all ?? []} />
    </>
  );
}
