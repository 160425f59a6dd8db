export const SIGNATURE_BYTES = 12;

/** How the first bytes of each format read, in hexadecimal. Only these are ever served for a browser to show or play. */
const SIGNATURES = {
  "image/png": /^89504e470d0a1a0a/,
  "image/jpeg": /^ffd8ff/,
  "image/gif": /^474946383[79]61/,
  "image/webp": /^52494646.{8}57454250/,
  "audio/wav": /^52494646.{8}57415645/,
  "audio/mpeg": /^(494433|ff[ef][23ab])/,
  "audio/mp4": /^.{8}66747970/,
  "audio/ogg": /^4f676753/,
  "audio/webm": /^1a45dfa3/,
};

export type MediaType = keyof typeof SIGNATURES;

/** Codex and providers tell a recording's format by its name. */
export const AUDIO_EXTENSIONS: Partial<Record<MediaType, string>> = {
  "audio/wav": "wav",
  "audio/mpeg": "mp3",
  "audio/mp4": "m4a",
  "audio/ogg": "ogg",
  "audio/webm": "webm",
};

export function mediaTypeOf(bytes: Uint8Array): MediaType | undefined {
  const start = Array.from(bytes.subarray(0, SIGNATURE_BYTES), (byte) => byte.toString(16).padStart(2, "0")).join("");
  return (Object.keys(SIGNATURES) as MediaType[]).find((type) => SIGNATURES[type].test(start));
}

export const isImageType = (type: string | undefined): type is MediaType => type?.startsWith("image/") ?? false;
