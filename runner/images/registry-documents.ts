import { z } from "zod";

// What Slipway reads of an image's JSON. OCI's and Docker's formats agree on all of it.

export const MANIFEST_TYPES = [
  "application/vnd.oci.image.index.v1+json",
  "application/vnd.oci.image.manifest.v1+json",
  "application/vnd.docker.distribution.manifest.list.v2+json",
  "application/vnd.docker.distribution.manifest.v2+json",
];

export const CONFIG_TYPES = [
  "application/vnd.oci.image.config.v1+json",
  "application/vnd.docker.container.image.v1+json",
];

export const LAYER_TYPE =
  /^application\/vnd\.(oci\.image\.layer\.v1|docker\.image\.rootfs\.diff)\.tar([+.](gzip|zstd))?$/;

const Word = z.string().regex(/^[\w./+-]{0,200}$/);

const Platform = z.object({ os: Word, architecture: Word, variant: Word.optional() });
export type Platform = z.infer<typeof Platform>;

const Descriptor = z.object({
  mediaType: Word,
  digest: z.string().regex(/^sha256:[0-9a-f]{64}$/),
  size: z.number().int().nonnegative(),
});
export type Descriptor = z.infer<typeof Descriptor>;

const Index = z.object({ manifests: z.array(Descriptor.extend({ platform: Platform.optional() })) });
export type Index = z.infer<typeof Index>;

const Manifest = z.object({ config: Descriptor, layers: z.array(Descriptor) });
export type Manifest = z.infer<typeof Manifest>;

export const IndexOrManifest = z.union([Index, Manifest]);

export const Config = Platform.extend({ config: z.object({ Env: z.array(z.string()).nullish() }).nullish() });
