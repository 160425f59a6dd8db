import type { EnvironmentSpec } from "../../protocol/environment-spec.ts";
import type { Provisions, ValueKind, ValueScope } from "../../protocol/vault.ts";
import { ranked } from "./shelves.ts";

export type OpenValue = {
  scope: ValueScope;
  kind: ValueKind;
  name: string;
  value: string;
  hosts: string[];
  placeholder: string;
};

/**
 * Decides what a build or a task gets. A build is shared, so of a person's values it takes only setup secrets. The
 * variables of a version stand between the team's values and the environment's.
 */
export function resolve(
  values: OpenValue[],
  spec: EnvironmentSpec,
  isBuild: boolean,
): Omit<Provisions, "grantedHosts" | "outfit"> {
  const applies = ({ scope, kind, name }: OpenValue): boolean => {
    if (kind === "setup") return isBuild;
    if (scope === "personal") return !isBuild;
    return scope !== "team" || kind === "repository" || !Object.hasOwn(spec.variables, name);
  };
  const inOrder = ranked(values.filter(applies));
  const ofKinds = (...kinds: ValueKind[]): OpenValue[] => [
    ...new Map(inOrder.filter(({ kind }) => kinds.includes(kind)).map((each) => [each.name, each])).values(),
  ];
  const visible = ofKinds("variable", "network");
  // A token goes without TLS only where the environment itself names such an address.
  const plain = spec.repositories.map(({ url }) => URL.parse(url)?.origin);
  const originsOf = (host: string): string[] =>
    ["https", "http"]
      .map((scheme) => URL.parse(`${scheme}://${host}`)?.origin ?? "")
      .filter((origin) => origin.startsWith("https:") || plain.includes(origin));
  return {
    variables: Object.fromEntries(
      visible.map(({ name, kind, value, placeholder }) => [name, kind === "network" ? placeholder : value]),
    ),
    networkSecrets: visible.flatMap(({ kind, name, placeholder, value, hosts }) =>
      kind === "network" ? { name, placeholder, value, hosts } : [],
    ),
    setupSecrets: Object.fromEntries(ofKinds("setup").map(({ name, value }) => [name, value])),
    repositoryTokens: Object.fromEntries(
      ofKinds("repository").flatMap(({ name, value }) => originsOf(name).map((origin) => [origin, value])),
    ),
  };
}
