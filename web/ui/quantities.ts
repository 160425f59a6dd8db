export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

export function tokensOf(used: number, total: number | null): string {
  return total === null ? count(used, "token") : `${used.toLocaleString("en")} of ${count(total, "token")}`;
}

export function duration(milliseconds: number): string {
  if (milliseconds < 950) return `${(Math.max(milliseconds, 100) / 1000).toFixed(1)}s`;
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function byteSize(bytes: number): string {
  if (bytes < 1000) return count(bytes, "byte");
  return bytes < 1_000_000 ? `${Math.round(bytes / 1000)} kB` : `${(bytes / 1_000_000).toFixed(1)} MB`;
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}
