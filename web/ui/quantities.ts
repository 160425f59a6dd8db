import { t } from "../language/text.ts";

export function tokensOf(used: number, total: number | null): string {
  return total === null
    ? t("{count} token|{count} tokens", { count: used })
    : t("{used} of {count} token|{used} of {count} tokens", { used, count: total });
}

export function duration(milliseconds: number): string {
  if (milliseconds < 950) return t("{seconds}s", { seconds: (Math.max(milliseconds, 100) / 1000).toFixed(1) });
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 60) return t("{seconds}s", { seconds });
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return t("{minutes}m {seconds}s", { minutes, seconds: seconds % 60 });
  return t("{hours}h {minutes}m", { hours: Math.floor(minutes / 60), minutes: minutes % 60 });
}

export function byteSize(bytes: number): string {
  if (bytes < 1000) return t("{count} byte|{count} bytes", { count: bytes });
  return bytes < 1_000_000 ? `${Math.round(bytes / 1000)} kB` : `${(bytes / 1_000_000).toFixed(1)} MB`;
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}
