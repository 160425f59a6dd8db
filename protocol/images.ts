export type ImageReference = {
  /** The registry's origin. It is plain HTTP only where the reference starts with `http://`. */
  registry: string;
  repository: string;
  /** A digest if the reference has one, and otherwise a tag. */
  version: string;
};

const NAME = "[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*";
const HOST = String.raw`(?:localhost|[\w-]+(?:\.[\w-]+)+|\[[\da-fA-F:]+\])(?::\d+)?|[\w-]+:\d+`;
const REFERENCE = new RegExp(
  String.raw`^(?:(https?://)?(${HOST})/)?(${NAME}(?:/${NAME})*)(?::(\w[\w.-]{0,127}))?(?:@(sha256:[0-9a-f]{64}))?$`,
);

const DOCKER_HUB = ["docker.io", "index.docker.io", "registry-1.docker.io"];

/** Reads an OCI image's name as Docker does. */
export function parseImage(text: string): ImageReference | undefined {
  const [, scheme = "https://", host = "docker.io", name, tag = "latest", digest] = text.match(REFERENCE) ?? [];
  const isHub = DOCKER_HUB.includes(host);
  const registry = URL.parse(isHub ? "https://registry-1.docker.io" : scheme + host)?.origin;
  if (!name || !registry) return undefined;
  return { registry, repository: isHub && !name.includes("/") ? `library/${name}` : name, version: digest ?? tag };
}

/** The reference in full, as people write it. */
export function nameOfImage({ registry, repository, version }: ImageReference): string {
  const host = registry.replace(/^https:\/\//, "").replace(/^registry-1\.docker\.io$/, "docker.io");
  return `${host}/${repository}${version.startsWith("sha256:") ? "@" : ":"}${version}`;
}
