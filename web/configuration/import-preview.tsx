import type { ReactNode } from "react";
import type { Import } from "../../protocol/configuration.ts";
import { t } from "../language/text.ts";
import { Field } from "../ui/field.tsx";
import { Badge } from "../ui/status.tsx";

const KINDS: Record<string, string> = {
  skill: t("Skill"),
  skillSwitch: t("A skill's switch"),
  server: t("MCP server"),
  hook: t("Hook"),
};

function Part({ title, children }: { title: string; children: ReactNode[] }): ReactNode {
  if (children.length === 0) return null;
  return (
    <div className="flex flex-col gap-1.5">
      <h3 className="font-medium">{title}</h3>
      <ul aria-label={title} className="card divide-y wrap-anywhere *:px-3 *:py-2">
        {children}
      </ul>
    </div>
  );
}

const changesNothing = ({ keys, instructions, extensions, secrets }: Import): boolean =>
  !instructions && keys.length + extensions.length + secrets.length === 0;

type PreviewProps = {
  found: Import;
  /** As typed, by the name of the secret. */
  hosts: Record<string, string>;
  onHosts(hosts: Record<string, string>): void;
};

export function ImportPreview({ found, hosts, onHosts }: PreviewProps): ReactNode {
  const replacing = t("Replaces the one here");
  return (
    <>
      {changesNothing(found) && <p>{t("It holds nothing that is not here already.")}</p>}
      <Part title="config.toml">
        {found.keys.map(({ key, value, replaces }) => (
          <li key={key} className="text-xs">
            <code className="line-clamp-4">{`${key} = ${value}`}</code>
            {replaces !== null && (
              <p className="line-clamp-2 text-soft">{t("In place of {value}", { value: replaces })}</p>
            )}
          </li>
        ))}
      </Part>
      <Part title={t("Added to the instructions")}>
        {found.instructions
          ? [
              <li key="text" className="whitespace-pre-wrap">
                {found.instructions}
              </li>,
            ]
          : []}
      </Part>
      <Part title={t("Extensions")}>
        {found.extensions.map(({ kind, name, detail, replaces }) => (
          <li key={`${kind}:${name}`} className="flex flex-wrap items-center gap-x-2">
            {name}
            <Badge>{KINDS[kind] ?? kind}</Badge>
            {replaces && <Badge>{replacing}</Badge>}
            <code className="basis-full text-xs whitespace-pre-wrap text-soft">{detail}</code>
          </li>
        ))}
      </Part>
      <Part title={t("Keys that go to the vault")}>
        {found.secrets.map(({ name, foundIn, replaces }) => (
          <li key={name} className="flex flex-col items-start gap-1.5 *:first:self-stretch">
            <Field
              label={t("Hosts for {name}", { name })}
              hint={t("Found in {place}. It is sent only to these hosts, and without one nowhere.", { place: foundIn })}
              placeholder="api.example.com"
              value={hosts[name] ?? ""}
              onValue={(text) => onHosts({ ...hosts, [name]: text })}
            />
            {replaces && <Badge>{replacing}</Badge>}
          </li>
        ))}
      </Part>
      <Part title={t("Left out")}>
        {found.leftOut.map(({ part, reason }) => (
          <li key={part + reason} className="text-xs">
            <code>{part}</code>
            <p className="text-soft">{reason}</p>
          </li>
        ))}
      </Part>
    </>
  );
}
