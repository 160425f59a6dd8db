/** Wherever a secret starts in encoded text, the middle of one of these is the same. */
export function base64Cores(secret: string): string[] {
  const bytes = Buffer.from(secret);
  return [0, 1, 2].flatMap((shift) => {
    const encoded = Buffer.concat([Buffer.alloc(shift), bytes]).toString("base64");
    const core = encoded.slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3));
    return [core, core.replaceAll("+", "-").replaceAll("/", "_")];
  });
}

const hexOf = (character: string): string => character.charCodeAt(0).toString(16).padStart(4, "0");

function inJson(secret: string): string[] {
  const plain = JSON.stringify(secret).slice(1, -1);
  return [
    plain,
    plain.replaceAll("/", "\\/"),
    // As Go, Gson and .NET write it.
    plain.replace(/[<>&]/g, (each) => `\\u${hexOf(each)}`),
    plain.replace(/[<>&=']/g, (each) => `\\u${hexOf(each)}`),
    plain.replace(/[<>&+'`]/g, (each) => `\\u${hexOf(each).toUpperCase()}`),
  ];
}

function inUrl(secret: string): string[] {
  const plain = encodeURIComponent(secret.toWellFormed());
  const strict = plain.replace(/[!'()*]/g, (each) => `%${hexOf(each).slice(2).toUpperCase()}`);
  const lowered = strict.replace(/%../g, (each) => each.toLowerCase());
  return [plain, strict, lowered, strict.replaceAll("%2F", "/"), strict.replaceAll("%20", "+")];
}

/** As `set -x`, `export -p` and `printf %q` write it. */
function inShell(secret: string): string[] {
  return [
    secret.replaceAll("'", "'\\''"),
    secret.replace(/["$`\\]/g, "\\$&"),
    secret.replace(/[ !"$&'()*,;<>?[\\\]^`{|}]|^[#~]/g, "\\$&"),
    secret.replace(/['\\]/g, "\\$&").replaceAll("\n", "\\n"),
  ];
}

/** A secret as it is, and as programs commonly encode it. */
export function spellingsOf(secret: string): string[] {
  return [...new Set([secret, ...[inJson, inUrl, inShell, base64Cores].flatMap((spell) => spell(secret))])];
}
