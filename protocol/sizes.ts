export const MIB = 2 ** 20;

const UNITS = ["k", "m", "g", "t"];

/**
 * The bytes in a size as people type it: 512M, 4g, 4Gi, 4GiB or 1.5 GB. As in Docker, every unit is a power of 1024.
 * Without a unit, only zero means one thing.
 */
export function parseSize(text: string): number | "noUnit" | "unreadable" {
  const [, count, unit] = text.trim().match(/^(\d{1,12}(?:\.\d+)?|\.\d+)\s*(?:([kmgt])i?b?)?$/i) ?? [];
  if (count === undefined) return "unreadable";
  if (unit === undefined) return Number(count) === 0 ? 0 : "noUnit";
  return Math.round(Number(count) * 1024 ** (UNITS.indexOf(unit.toLowerCase()) + 1));
}

/** In the largest unit from which `parseSize` gives exactly this size back. */
export function formatMib(mib: number): string {
  if (mib >= MIB && mib % (MIB / 4) === 0) return `${mib / MIB} TiB`;
  return mib >= 1024 && mib % 256 === 0 ? `${mib / 1024} GiB` : `${mib} MiB`;
}
