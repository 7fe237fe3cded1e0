import type { Spend } from "./models";

export function formatCount(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

/** Lists the first `maxCount` of `names`, and the number of the others. */
export function formatNames(names: readonly string[], maxCount = 3): string {
  const suffix = names.length > maxCount ? ` and ${names.length - maxCount} more` : "";
  return `${names.slice(0, maxCount).join(", ")}${suffix}`;
}

export function formatDollars(dollars: number): string {
  return dollars > 0 && dollars < 0.005 ? "<$0.01" : `$${dollars.toFixed(2)}`;
}

/** Returns an empty string if nothing was spent. Calls without a known price are reported as unknown. */
export function formatSpend({ cost, unpriced }: Spend): string {
  if (unpriced > 0) return cost > 0 ? `${formatDollars(cost)} + unknown` : "price unknown";
  return cost > 0 ? formatDollars(cost) : "";
}

export function formatDuration(durationMs: number): string {
  if (durationMs < 950) return `${Math.round(durationMs)} ms`;
  if (durationMs < 59_950) return `${(durationMs / 1000).toFixed(1)} s`;
  const seconds = Math.round(durationMs / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  if (bytes < 1024 ** 2) return `${Math.round(bytes / 1024)} KB`;
  return bytes < 1024 ** 3 ? `${(bytes / 1024 ** 2).toFixed(1)} MB` : `${(bytes / 1024 ** 3).toFixed(1)} GB`;
}

export function formatRelativeTime(timestamp: number): string {
  const minutes = Math.floor((Date.now() - timestamp) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${formatCount(Math.floor(minutes / 60), "hour")} ago`;
  return new Date(timestamp).toLocaleDateString("en", { dateStyle: "medium" });
}

/** Joins the non-empty `labels` with middle dots. */
export function joinLabels(...labels: (string | false | null | undefined)[]): string {
  return labels.filter(Boolean).join(" · ");
}

export function truncateText(text: string, maxLength: number): string {
  return text.length > maxLength ? `${text.slice(0, maxLength)}…` : text;
}
