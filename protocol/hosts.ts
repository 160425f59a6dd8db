/** `HOST[:PORT]`, as allowlists hold it. A rule without a port covers every port. */
export type HostRule = { host: string; port: number | undefined };

/** Gives the host in a URL's canonical spelling (lower case, punycode, no brackets), or nothing for other text. */
export function parseHostRule(text: string): HostRule | undefined {
  const isBareIpv6 = /^[0-9a-f.]*:[0-9a-f.]*:[0-9a-f:.]*$/i.test(text);
  const parts = (isBareIpv6 ? `[${text}]` : text).match(/^(\[[^\]]+\]|[^\s:/?#@*\\]+)(?::(\d+))?$/);
  if (!parts || !URL.canParse(`http://${parts[1]}`)) return undefined;
  const port = parts[2] === undefined ? undefined : Number(parts[2]);
  if (port !== undefined && (port < 1 || port > 65535)) return undefined;
  return { host: new URL(`http://${parts[1]}`).hostname.replace(/^\[|\]$|\.$/g, ""), port };
}

export function coversHost(rules: readonly string[], host: string, port: number): boolean {
  return rules.map(parseHostRule).some((rule) => rule?.host === host && (rule.port ?? port) === port);
}
