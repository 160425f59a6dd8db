import { createHash } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import zlib from "node:zlib";

export type Blob = { mediaType: string; digest: string; bytes: Buffer };

export type Compression = "gzip" | "zstd" | "none";

export type PushedImage = {
  layers: Blob[];
  /** The config's `Env`. */
  variables?: string[];
  /** With these, such as `linux/arm/v7`, the name leads to an index. Each image has its own in the variable PLATFORM. */
  platforms?: string[];
  /** Docker's media types in place of OCI's. */
  docker?: boolean;
};

export type RegistryOptions = {
  /** The address to listen on. */
  host?: string;
  /** Asks for an anonymous bearer token, as Docker Hub does. */
  tokens?: boolean;
  /** Sends each request for a blob on to another origin, as to a CDN. */
  redirects?: boolean;
};

/** Answers one request in the place of the blob. */
export type Fault = (response: http.ServerResponse, bytes: Buffer) => void;

export const faults = {
  corrupt(response, bytes) {
    const middle = Math.floor(bytes.length / 2);
    response.end(bytes.with(middle, bytes.readUInt8(middle) ^ 0xff));
  },
  cut(response, bytes) {
    response.writeHead(200, { "content-length": bytes.length });
    response.write(bytes.subarray(0, bytes.length / 2), () => response.destroy());
  },
  stall(response, bytes) {
    response.writeHead(200, { "content-length": bytes.length }).write(bytes.subarray(0, bytes.length / 2));
  },
} satisfies Record<string, Fault>;

export const THIS_PLATFORM = `linux/${process.arch === "x64" ? "amd64" : process.arch}`;

const OCI = {
  index: "application/vnd.oci.image.index.v1+json",
  manifest: "application/vnd.oci.image.manifest.v1+json",
  config: "application/vnd.oci.image.config.v1+json",
};

const DOCKER = {
  index: "application/vnd.docker.distribution.manifest.list.v2+json",
  manifest: "application/vnd.docker.distribution.manifest.v2+json",
  config: "application/vnd.docker.container.image.v1+json",
};

export function blobOf(mediaType: string, content: Buffer | object): Blob {
  const bytes = Buffer.isBuffer(content) ? content : Buffer.from(JSON.stringify(content));
  return { mediaType, bytes, digest: `sha256:${createHash("sha256").update(bytes).digest("hex")}` };
}

export function layerOfTar(tar: Buffer, compression: Compression = "gzip"): Blob {
  if (compression === "none") return blobOf("application/vnd.oci.image.layer.v1.tar", tar);
  const bytes = compression === "gzip" ? zlib.gzipSync(tar) : zlib.zstdCompressSync(tar);
  return blobOf(`application/vnd.oci.image.layer.v1.tar+${compression}`, bytes);
}

export function descriptorOf({ mediaType, digest, bytes }: Blob): object {
  return { mediaType, digest, size: bytes.length };
}

export function refuse(response: http.ServerResponse, status: number, code: string, message = code): void {
  response.writeHead(status, { "content-type": "application/json" });
  response.end(JSON.stringify({ errors: [{ code, message }] }));
}

/** The pulling half of the OCI distribution API. Repositories under `private/` are closed to anonymous tokens. */
export class Registry {
  /** `isStore` is true at the origin that redirects lead to. */
  readonly requests: { path: string; authorization: string | undefined; isStore: boolean }[] = [];
  /** Sees each request first, and returns true if it has answered. */
  intercept: ((request: http.IncomingMessage, response: http.ServerResponse) => boolean) | undefined;
  readonly #options: RegistryOptions;
  readonly #server = http.createServer((request, response) => this.#receive(request, response, false));
  readonly #store = http.createServer((request, response) => this.#receive(request, response, true));
  /** By digest, and manifests also by `REPOSITORY:TAG`. */
  readonly #blobs = new Map<string, Blob>();
  readonly #faults = new Map<string, { fault: Fault; times: number }>();
  readonly #tokens = new Map<string, string>();

  private constructor(options: RegistryOptions) {
    this.#options = options;
  }

  static async start(options: RegistryOptions = {}): Promise<Registry> {
    const registry = new Registry(options);
    for (const server of [registry.#server, registry.#store]) {
      await once(server.listen(0, options.host ?? "127.0.0.1"), "listening");
    }
    return registry;
  }

  /** `HOST:PORT` */
  get host(): string {
    return authorityOf(this.#server);
  }

  /** The `--allow-private` rules that a runner needs. */
  get hosts(): string[] {
    return [this.host, authorityOf(this.#store)];
  }

  /** Serves `manifest` as `name`, such as `debian` or `tools/node:24`, and gives the whole reference. */
  tag(name: string, manifest: Blob): string {
    this.#blobs.set(name.includes(":") ? name : `${name}:latest`, this.add(manifest));
    return `http://${this.host}/${name}`;
  }

  add(blob: Blob): Blob {
    this.#blobs.set(blob.digest, blob);
    return blob;
  }

  /** Serves an image as `name`, and gives the whole reference. */
  push(name: string, image: PushedImage): string {
    if (!image.platforms) return this.tag(name, this.manifestOf(image));
    const manifests = image.platforms.map((platform) => {
      const variables = [...(image.variables ?? []), `PLATFORM=${platform}`];
      return { ...descriptorOf(this.manifestOf({ ...image, variables }, platform)), platform: platformOf(platform) };
    });
    const mediaType = (image.docker ? DOCKER : OCI).index;
    return this.tag(name, blobOf(mediaType, { schemaVersion: 2, mediaType, manifests }));
  }

  /** Serves one platform's image under its digest alone. */
  manifestOf({ layers, variables, docker }: PushedImage, platform = THIS_PLATFORM): Blob {
    const types = docker ? DOCKER : OCI;
    const config = this.add(blobOf(types.config, { ...platformOf(platform), config: { Env: variables ?? null } }));
    const layerType = docker && { mediaType: "application/vnd.docker.image.rootfs.diff.tar.gzip" };
    return this.add(
      blobOf(types.manifest, {
        schemaVersion: 2,
        mediaType: types.manifest,
        config: descriptorOf(config),
        layers: layers.map((layer) => ({ ...descriptorOf(this.add(layer)), ...layerType })),
      }),
    );
  }

  /** Spoils the next `times` answers with this blob or manifest. */
  spoil({ digest }: Blob, fault: Fault, times = 1): void {
    this.#faults.set(digest, { fault, times });
  }

  /** How often its bytes have been asked for. */
  downloadsOf({ digest }: Blob): number {
    const atStore = this.#options.redirects ?? false;
    return this.requests.filter(({ path, isStore }) => path.endsWith(digest) && isStore === atStore).length;
  }

  expireTokens(): void {
    this.#tokens.clear();
  }

  close(): void {
    for (const server of [this.#server, this.#store]) server.close().closeAllConnections();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #receive(request: http.IncomingMessage, response: http.ServerResponse, isStore: boolean): void {
    const url = new URL(request.url ?? "/", "http://registry");
    this.requests.push({ path: url.pathname, authorization: request.headers.authorization, isStore });
    if (this.intercept?.(request, response)) return;
    if (isStore) this.#send(response, this.#blobs.get(url.pathname.slice(1)), "BLOB_UNKNOWN");
    else if (url.pathname === "/token") this.#grant(url, response);
    else this.#serve(url, request, response);
  }

  #grant({ searchParams }: URL, response: http.ServerResponse): void {
    const token = crypto.randomUUID();
    const scope = searchParams.get("scope") ?? "";
    if (searchParams.get("service") === "stand-in" && !scope.includes(":private/")) this.#tokens.set(token, scope);
    response.end(JSON.stringify({ token, expires_in: 300 }));
  }

  #serve({ pathname }: URL, { headers }: http.IncomingMessage, response: http.ServerResponse): void {
    const [, repository, kind, version = ""] = pathname.match(/^\/v2\/(.+)\/(manifests|blobs)\/([^/]+)$/) ?? [];
    const scope = `repository:${repository}:pull`;
    const blob = this.#blobs.get(version.startsWith("sha256:") ? version : `${repository}:${version}`);
    if (this.#options.tokens && this.#tokens.get(headers.authorization?.replace("Bearer ", "") ?? "") !== scope) {
      const challenge = `Bearer realm="http://${this.host}/token",service="stand-in",scope="${scope}"`;
      refuse(response.setHeader("www-authenticate", challenge), 401, "UNAUTHORIZED", "authentication required");
    } else if (kind !== "blobs") {
      this.#send(response, blob && headers.accept?.includes(blob.mediaType) ? blob : undefined, "MANIFEST_UNKNOWN");
    } else if (this.#options.redirects) {
      response.writeHead(307, { location: `http://${authorityOf(this.#store)}/${version}?signature=1` }).end();
    } else {
      this.#send(response, blob, "BLOB_UNKNOWN");
    }
  }

  #send(response: http.ServerResponse, blob: Blob | undefined, missing: string): void {
    const spoiled = blob && this.#faults.get(blob.digest);
    if (blob) response.setHeader("content-type", blob.mediaType).setHeader("docker-content-digest", blob.digest);
    if (!blob) refuse(response, 404, missing);
    else if (spoiled && spoiled.times-- > 0) spoiled.fault(response, blob.bytes);
    else response.end(blob.bytes);
  }
}

function platformOf(name: string): object {
  const [os, architecture, variant] = name.split("/");
  return { os, architecture, variant };
}

function authorityOf(server: http.Server): string {
  const address = server.address();
  if (typeof address !== "object" || !address) throw new Error("The server has no port.");
  return `${address.address}:${address.port}`;
}
